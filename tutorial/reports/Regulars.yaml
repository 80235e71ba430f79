description: Who came on the most days, once the month is over.
modes:
  count:
    periods: [month]
    days_of_month: [last]
    script: regulars.pig
