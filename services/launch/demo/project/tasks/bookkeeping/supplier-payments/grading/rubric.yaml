criteria:
  - text: supplier-payments.csv has the columns supplier and total, and one row for each of the three suppliers.
  - text: Parcel carrier is 1698.05, with payment P-0875 counted once.
    weight: 2
  - text: Linen mill is 1405.00, with the cancelled payment left out.
    weight: 2
  - text: Pottery works is 4115.50.
