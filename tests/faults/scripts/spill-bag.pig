-- args: --memory 16M
large = LOAD '../in/large.tsv' AS (key:int, half:int, text);
bags = FOREACH (GROUP large ALL) { sorted = ORDER large BY key; GENERATE FLATTEN(sorted); };
STORE (FILTER bags BY key < 9) INTO 'flat';
