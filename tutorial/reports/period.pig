-- The sign-ins of the day, week or month that ends on -p date=YYYY-MM-DD, each with its day.
SET pig.datetime.default.tz 'UTC';

-- No period is longer than 31 days, so older folders need not be read. Only those that exist are
-- named, as a member of {...} that matches nothing gives a warning.
%declare recent `day=$(date -d '$date' +%F) && seq -f "\$day %g days ago" 0 30 | date -u -f - +%F | grep -Fx "$(ls data/logins)" | paste -sd ,`

-- Without the last day the report would look complete, and be wrong.
fs -test -d data/logins/$date

DEFINE logins_of(period) RETURNS chosen {
    tagged  = LOAD 'data/logins/{$recent}' USING PigStorage('\t', '-tagPath')
              AS (path:chararray, time:chararray, user:chararray, app:chararray);
    ASSERT tagged BY '$period' IN ('day', 'week', 'month'), 'the period must be day, week or month';
    dated   = FOREACH tagged GENERATE REGEX_EXTRACT(path, '.*/(.*)/', 1) AS day, user, app;
    $chosen = FILTER dated BY ToDate(day) >= SubtractDuration(AddDuration(ToDate('$date'), 'P1D'),
                  CASE '$period' WHEN 'day' THEN 'P1D' WHEN 'week' THEN 'P1W' ELSE 'P1M' END);
};
