criteria:
  - text: error-counts.csv has the columns service and errors, and one row for each of the three services.
  - text: stock is 4, which takes the rotated log and the lines whose level is in capitals.
    weight: 2
  - text: checkout is 4, with the line that was shipped twice counted once.
    weight: 2
  - text: search is 1.
