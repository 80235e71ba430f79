-- Browser shares, with the function that agents.c defines.
REGISTER agents/agents.so;
IMPORT 'shares.pig';

named  = FOREACH agents GENERATE Browser(agent) AS browser;
shares = shares_of(named);
PLOT shares;
