description: All that is due for a day.
modes:
  count:
    children:
      - Users
      - {job: Users, period: week}
      - {job: Regulars, period: month}
