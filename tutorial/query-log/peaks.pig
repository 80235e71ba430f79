-- Which phrases are searched for far more at one hour than at the others?
%default log data/queries.log
%default least 5
REGISTER tutorial.jar;

searches = LOAD '$log' AS (user:chararray, time:chararray, query:chararray);
worded   = FILTER searches BY NonURLDetector(query);
phrases  = FOREACH worded GENERATE user, ExtractHour(time) AS hour,
               FLATTEN(NGramGenerator(ToLower(query))) AS phrase;

-- Someone who repeats a search within the hour counts once.
once     = DISTINCT phrases;
hourly   = FOREACH (GROUP once BY (phrase, hour))
           GENERATE FLATTEN(group) AS (phrase, hour), COUNT(once) AS users;

-- The score is how many standard deviations an hour lies above the phrase's mean.
scored   = FOREACH (GROUP hourly BY phrase)
           GENERATE group AS phrase, FLATTEN(ScoreGenerator(hourly)) AS (hour, score, users, mean);
peaks    = FILTER scored BY score > 2.0 AND users >= $least;

-- Both words of a pair usually peak with it, so the pairs say it all.
pairs    = FILTER peaks BY phrase MATCHES '.* .*';
rounded  = FOREACH pairs GENERATE hour, phrase, users,
               ROUND_TO(mean, 1) AS mean, ROUND_TO(score, 2) AS score;
by_hour  = ORDER rounded BY hour, score DESC;
SHOW by_hour 100;
