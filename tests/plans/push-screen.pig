-- Casts that may count bad data stay after the JOIN, but rows that cleanly fail are dropped before it.
sales = LOAD 'sales' AS (shop:chararray, amount, item:chararray);
shops = LOAD 'shops' AS (name:chararray, staff);
joined = JOIN sales BY shop, shops BY name;
result = FILTER joined BY amount > 3 AND item == 'pen' AND staff > 5 AND amount < 20;
