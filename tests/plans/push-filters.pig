-- Each condition moves before the ORDER and the JOIN, unless it reads both sides.
sales = LOAD 'sales' AS (shop:chararray, amount:int);
shops = LOAD 'shops' AS (name:chararray, target:int);
met = JOIN sales BY shop, shops BY name;
sorted = ORDER met BY amount;
result = FILTER sorted BY amount > 10 AND target < 5 AND amount > target;
