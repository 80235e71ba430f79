-- What each item brought in, the best first.
sales = LOAD 'data/sales.csv' USING CSV();
paid  = FOREACH sales GENERATE item, units * unit_price AS amount;
items = FOREACH (GROUP paid BY item) GENERATE group AS item, SUM(paid.amount) AS total;
SHOW (ORDER items BY total DESC);
