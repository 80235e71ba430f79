-- A use of the bag that nothing reads does not keep the aggregate from the combiner.
sales = LOAD 'sales' AS (shop:chararray, amount:int);
totals = FOREACH (GROUP sales BY shop) GENERATE group, sales, SUM(sales.amount) AS total;
sorted = ORDER totals BY total;
result = FOREACH sorted GENERATE group;
