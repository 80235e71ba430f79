-- Unique users of each app, for -p date=YYYY-MM-DD and -p period=day, week or month.
%default period day
REGISTER piggybank.jar;
IMPORT 'period.pig';

logins = logins_of('$period');
report = FOREACH (GROUP logins BY app) {
    people = DISTINCT logins.user;
    GENERATE group AS app, COUNT(people) AS users, COUNT(logins) AS logins,
        MIN(logins.day) AS first_day, MAX(logins.day) AS last_day;
};
STORE report INTO 'out/users/$period/$date'
    USING CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'WRITE_OUTPUT_HEADER');
