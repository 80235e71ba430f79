description: Unique users of each app.
modes:
  count:
    script: users.pig
    alert: true
