-- Constants are folded, an AND is split, and tuples that are made on the spot are opened.
sales = LOAD 'sales' AS (shop:chararray, amount:int);
large = FILTER sales BY amount > 2 * 5 AND shop != UPPER('x');
pairs = FOREACH large GENERATE (shop, amount) AS pair;
result = FOREACH pairs GENERATE pair.amount, FLATTEN(pair);
