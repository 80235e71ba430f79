-- An outer side that is much the smaller is built, and its keys filter the other.
sales = LOAD 'sales' AS (shop:chararray, amount:double);
shops = LOAD 'shops' AS (name:chararray, staff:int);
result = JOIN shops BY name LEFT OUTER, sales BY shop;
