-- Of two inputs of one size, the filtered one is built.
sales = LOAD 'sales' AS (shop:chararray, amount:int, item:chararray);
again = LOAD 'sales' AS (shop:chararray, amount:int);
pens = FILTER sales BY item == 'pen';
result = JOIN pens BY shop, again BY shop;
