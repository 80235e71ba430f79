-- Once the second GROUP is combined, the notes are not read, and leave the first GROUP's bag.
sales = LOAD 'sales' AS (shop:chararray, amount:int, note:chararray);
by_shop = FOREACH (GROUP sales BY shop) GENERATE sales.amount AS amounts, sales.note AS notes;
by_size = GROUP by_shop BY SIZE(amounts);
result = FOREACH by_size GENERATE group, COUNT_STAR(by_shop);
