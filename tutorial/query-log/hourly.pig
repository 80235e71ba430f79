-- The first half of peaks.pig as a macro: a row of (phrase, hour, users) for each phrase and hour.
REGISTER tutorial.jar;

DEFINE hourly_users(log) RETURNS hourly {
    searches = LOAD '$log' AS (user:chararray, time:chararray, query:chararray);
    worded   = FILTER searches BY NonURLDetector(query);
    phrases  = FOREACH worded GENERATE user, ExtractHour(time) AS hour,
                   FLATTEN(NGramGenerator(ToLower(query))) AS phrase;
    once     = DISTINCT phrases;
    $hourly  = FOREACH (GROUP once BY (phrase, hour))
               GENERATE FLATTEN(group) AS (phrase, hour), COUNT(once) AS users;
};
