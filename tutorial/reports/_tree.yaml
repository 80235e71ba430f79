params: {input: ../../data/logins, output: ../../out}
on_failure: echo "$FLOW_JOB failed for the $FLOW_PERIOD of $FLOW_DATE" >> "$FLOW_OUTPUT/alerts.txt"
on_finish: cp "$FLOW_REPORT" "$FLOW_OUTPUT/last-run.json"
