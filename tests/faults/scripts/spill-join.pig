-- args: --memory 16M
large = LOAD '../in/large.tsv' AS (key:int, half:int, text:chararray);
other = LOAD '../in/large.tsv' AS (key:int, half:int, text:chararray);
STORE (FILTER (JOIN large BY key FULL, other BY key) BY large::text != other::text OR large::key == 1) INTO 'joined';
