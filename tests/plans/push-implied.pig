-- Each side is filtered by its own parts of an OR, and first by what all arms share.
sales = LOAD 'sales' AS (shop:chararray, amount:int, item:chararray);
shops = LOAD 'shops' AS (name:chararray, staff:int);
joined = JOIN sales BY shop, shops BY name;
result = FILTER joined BY (item == 'pen' AND staff > 5 AND amount > 0)
    OR (item == 'ink' AND amount > 0 AND amount > staff AND staff < 3);
