%declare WORD `echo cat`
pets = LOAD '../in/pets.tsv' AS (owner:int, pet);
DEFINE copy `cp in.txt out.txt` INPUT('in.txt') OUTPUT('out.txt');
STORE (STREAM pets THROUGH `grep $WORD` AS (owner:int, pet)) INTO 'piped';
STORE (STREAM pets THROUGH copy) INTO 'copied';
