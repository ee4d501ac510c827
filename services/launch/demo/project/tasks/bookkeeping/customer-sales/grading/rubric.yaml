criteria:
  - text: customer-sales.csv has the columns customer and sales, and one row for each of the four customers.
  - text: Museum shop is 1365.75 and Corner cafe is 805.00, with the void invoices left out.
    weight: 2
  - text: Garden centre is 2835.00, after the credit note CN-0031.
    weight: 2
  - text: Station kiosk is 198.00, from the May register.
