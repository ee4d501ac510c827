criteria:
  - text: The sum was checked
    weight: 2
  - text: It says who checked
  - text: It is one line long
