-- When do people search for one phrase? Give it in lower case, as -p phrase=...
%default log data/queries.log
%default out out/one-phrase
IMPORT 'hourly.pig';

hourly = hourly_users('$log');
wanted = FILTER hourly BY phrase == '$phrase';
curve  = ORDER (FOREACH wanted GENERATE hour, users) BY hour;
STORE curve INTO '$out';
PLOT curve;
