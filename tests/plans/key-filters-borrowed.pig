-- Rows that wait for a summary of themselves are thinned by the join that the summary's keys passed.
sales = LOAD 'sales' AS (shop:chararray, amount:double);
shops = LOAD 'shops' AS (name:chararray, staff:int);
known = JOIN sales BY shop, shops BY name;
means = FOREACH (GROUP known BY name) GENERATE group AS name, AVG(known.amount);
result = JOIN sales BY shop, means BY name;
