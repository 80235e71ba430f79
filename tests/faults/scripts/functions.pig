people = LOAD '../in/people.tsv' AS (id:int, name:chararray, score:double, b:{(n:int)}, m:[]);
r = FOREACH people GENERATE
    UPPER(name), REPLACE(name, '(\\d)', '<$1>'), STRSPLIT(name, ' '), TOKENIZE(name), name MATCHES 'n.*1',
    SPRINTF('%5.2f %s', score, name), TOMAP(name, id), KEYSET(m), TOP(1, 0, b), SUBTRACT(b, {(7)}),
    BagToString(b), ROUND_TO(score, 1), ToString(ToDate('4 Jul 2016', 'd MMM yyyy', 'Asia/Tokyo'), 'EEE z');
DUMP r;
r = FOREACH (LOAD '../in/digits.txt' AS (n:biginteger)) GENERATE n * n / (n + 1BI), (bigdecimal)n / 3.0BD;
DUMP r;
