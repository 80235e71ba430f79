-- Browser shares, in Pig Latin alone.
IMPORT 'shares.pig';

named = FOREACH agents GENERATE (CASE
    WHEN agent IS NULL                THEN 'other'
    WHEN agent MATCHES '.*bot/.*'     THEN 'robot'
    WHEN agent MATCHES '.*Edg/.*'     THEN 'Edge'
    WHEN agent MATCHES '.*Chrome/.*'  THEN 'Chrome'
    WHEN agent MATCHES '.*Firefox/.*' THEN 'Firefox'
    WHEN agent MATCHES '.*Safari/.*'  THEN 'Safari'
    ELSE 'other' END) AS browser;
shares = shares_of(named);
PLOT shares;
