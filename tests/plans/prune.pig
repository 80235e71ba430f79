-- Fields that nothing reads are not loaded.
sales = LOAD 'sales' AS (shop:chararray, amount:int, note:chararray);
sorted = ORDER sales BY amount;
result = FOREACH sorted GENERATE shop;
