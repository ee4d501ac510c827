criteria:
  - text: page-visits.csv has the columns page and visits, and one row for each of the three pages.
  - text: / is 1, with the health checks left out.
    weight: 2
  - text: /sale is 5, which takes both logs and the visit logged as /Sale.
    weight: 2
  - text: /basket is 2.
