criteria:
  - text: job-durations.csv has the columns job and mean_ms, and one row for each of the three jobs.
  - text: export-orders is 2700 and rebuild-index is 1040, with seconds converted to milliseconds.
    weight: 2
  - text: expire-baskets is 500, with the line that was shipped twice counted once.
    weight: 2
