-- Aggregates run as the rows arrive, also over a nested FILTER or DISTINCT, and no bag is made.
sales = LOAD 'sales' AS (shop:chararray, amount:int, item:chararray, note:chararray);
by_shop = GROUP sales BY shop;
result = FOREACH by_shop {
    large = FILTER sales BY amount > 10;
    items = DISTINCT sales.item;
    GENERATE group, SUM(sales.amount), COUNT(large), COUNT(items);
};
