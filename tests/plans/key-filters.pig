-- The keys of a small table reach the rows of a GROUP whose bags are flattened.
sales = LOAD 'sales' AS (shop:chararray, amount:double);
shops = LOAD 'shops' AS (name:chararray, staff:int);
means = FOREACH (GROUP sales BY shop) GENERATE FLATTEN(sales), AVG(sales.amount);
result = JOIN means BY shop, shops BY name;
