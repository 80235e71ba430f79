-- A bag that is read through ORDER and LIMIT is trimmed as it is sorted.
sales = LOAD 'sales' AS (shop:chararray, amount:int);
by_shop = GROUP sales BY shop;
result = FOREACH by_shop {
    sorted = ORDER sales BY amount DESC;
    best = LIMIT sorted 2;
    GENERATE group, best;
};
