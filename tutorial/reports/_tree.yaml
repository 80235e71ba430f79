params: {input: ../../data/logins, output: ../../out}
on_failure: |
  mkdir -p "$FLOW_OUTPUT"
  echo "$FLOW_JOB failed for the $FLOW_PERIOD of $FLOW_DATE" >> "$FLOW_OUTPUT/alerts.txt"
on_finish: |
  mkdir -p "$FLOW_OUTPUT"
  cp "$FLOW_REPORT" "$FLOW_OUTPUT/last-run.json"
