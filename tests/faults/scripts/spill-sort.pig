-- args: --memory 16M
STORE (ORDER (LOAD '../in/large.tsv' AS (key:int, half:int, text)) BY key) INTO 'sorted';
