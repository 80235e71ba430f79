-- Which phrases are searched for both at midnight and at noon, and by how many?
%default log data/queries.log
IMPORT 'hourly.pig';

hourly = hourly_users('$log');
SPLIT hourly INTO night IF hour == '00', day IF hour == '12';
both     = JOIN night BY phrase, day BY phrase;
compared = FOREACH both GENERATE day::phrase AS phrase, night::users AS midnight, day::users AS noon;
busiest  = LIMIT (ORDER compared BY noon DESC, phrase) 6;
SHOW busiest;
