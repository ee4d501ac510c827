criteria:
  - text: card-spend.csv has the columns category and spend, and one row for each of the four categories.
  - text: Travel is 334.40, with the hotel charge C-4104 counted once and the refunded tickets taken off.
    weight: 2
  - text: Packaging is 306.45, after the refund of 64.50.
    weight: 2
  - text: Office is 1176.90 and Software is 106.00, which takes both exports.
