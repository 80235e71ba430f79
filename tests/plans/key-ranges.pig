-- A typed source is told the range of a table's whole-number keys.
sales = LOAD 'sales' USING CSV('header=false') AS (shop:chararray, amount:long, item:chararray, note:chararray);
shops = LOAD 'shops' AS (name:chararray, staff:long);
result = JOIN sales BY (shop, amount), shops BY (name, staff);
