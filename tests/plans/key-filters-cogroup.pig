-- Groups with no shop are dropped, so the shops' keys filter the sales.
sales = LOAD 'sales' AS (shop:chararray, amount:double);
shops = LOAD 'shops' AS (name:chararray, staff:int);
both_sides = COGROUP sales BY shop, shops BY name;
known = FILTER both_sides BY COUNT(shops) > 0;
result = FOREACH known GENERATE group, SUM(sales.amount);
