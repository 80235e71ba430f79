logins = LOAD 'data/logins' AS (time:chararray, user:chararray, app:chararray);
people = DISTINCT (FOREACH logins GENERATE app, user);
apps   = FOREACH (GROUP people BY app) GENERATE group AS app, COUNT(people) AS users;
ranked = ORDER apps BY users DESC;
DUMP ranked;
