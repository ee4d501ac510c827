criteria:
  - text: The sum was checked
