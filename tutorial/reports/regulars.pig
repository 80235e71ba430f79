-- The five users who came on the most days.
IMPORT 'period.pig';

logins = logins_in_period();
visits = DISTINCT (FOREACH logins GENERATE user, day);
counts = FOREACH (GROUP visits BY user) GENERATE group AS user, COUNT(visits) AS days;
report = LIMIT (ORDER counts BY days DESC, user) 5;
STORE report INTO '$output/regulars/$period/$date' USING CSV();
