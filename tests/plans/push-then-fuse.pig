-- Once the moved condition is fused with the FOREACH, nothing reads the tuple that holds the bag.
sales = LOAD 'sales' AS (shop:chararray, amount:int);
totals = FOREACH (GROUP sales BY shop) GENERATE group, (sales, SUM(sales.amount)) AS pair;
sorted = ORDER totals BY group;
large = FILTER sorted BY pair.$1 > 10;
result = FOREACH large GENERATE group;
