-- Unique users of each app, in the period that trotter-flow gives.
IMPORT 'period.pig';

logins = logins_in_period();
report = FOREACH (GROUP logins BY app) {
    people = DISTINCT logins.user;
    GENERATE group AS app, COUNT(people) AS users, COUNT(logins) AS logins,
        MIN(logins.day) AS first_day, MAX(logins.day) AS last_day;
};
STORE report INTO '$output/users/$period/$date' USING CSV();
