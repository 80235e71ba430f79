-- A comparison overtakes a MATCHES, but not a function that may count bad data.
sales = LOAD 'sales' AS (shop:chararray, amount:double, item:chararray, note:chararray);
result = FILTER sales BY item MATCHES 'p.*' AND shop > 'm' AND SUBSTRING(note, 9, 12) != 'x' AND note < 'z';
