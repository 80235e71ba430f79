-- A bag holds only the field that is read, and the others are not loaded.
sales = LOAD 'sales' AS (shop:chararray, amount:int, note:chararray);
by_shop = GROUP sales BY shop;
result = FOREACH by_shop GENERATE group, sales.amount;
