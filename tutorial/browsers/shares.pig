-- What the two versions have in common: reading the log, and counting.
log      = LOAD 'data/requests.jsonl'
           USING JsonLoader('time:chararray, path:chararray, headers:map[chararray]');
requests = FILTER log BY time IS NOT NULL;
agents   = FOREACH requests GENERATE headers#'user-agent' AS agent;

DEFINE shares_of(named) RETURNS shares {
    counts  = FOREACH (GROUP $named BY browser) GENERATE group AS browser, COUNT($named) AS requests;
    total   = FOREACH (GROUP counts ALL) GENERATE SUM(counts.requests) AS requests;
    percent = FOREACH counts GENERATE browser, ROUND_TO(100.0 * requests / total.requests, 1) AS percent;
    $shares = ORDER percent BY percent DESC, browser;
};
