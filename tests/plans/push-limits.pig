-- An ORDER keeps only the rows that a LIMIT will read.
sales = LOAD 'sales' AS (shop:chararray, amount:int);
sorted = ORDER sales BY amount DESC;
shops = FOREACH sorted GENERATE shop;
result = LIMIT shops 3;
