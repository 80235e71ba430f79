-- A FILTER and two FOREACHes become one step with the LOAD's casts.
sales = LOAD 'sales' AS (shop:chararray, amount:int);
large = FILTER sales BY amount > 10;
doubled = FOREACH large GENERATE shop, amount * 2 AS twice;
result = FOREACH doubled GENERATE shop, twice + 1;
