-- The sign-ins of the day, week or month that ends on `date`, each with its day.
%default logins data/logins

-- No period is longer than 31 days, so older folders need not be read.
%declare recent `seq -f '$date %g days ago' 0 30 | date -u -f - +%F | paste -sd ,`

DEFINE logins_of(period, date) RETURNS chosen {
    tagged = LOAD '$logins/{$recent}' USING PigStorage('\t', '-tagPath')
             AS (path:chararray, time:chararray, user:chararray, app:chararray);
    dated  = FOREACH tagged GENERATE REGEX_EXTRACT(path, '.*/(\\d{4}-\\d\\d-\\d\\d)/', 1) AS day, user, app;
    ASSERT dated BY '$period' IN ('day', 'week', 'month'), 'period must be day, week or month';
    $chosen = FILTER dated BY ToDate(day) > SubtractDuration(ToDate('$date'),
                  CASE '$period' WHEN 'day' THEN 'P1D' WHEN 'week' THEN 'P1W' ELSE 'P1M' END);
};
