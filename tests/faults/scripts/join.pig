%default AGE 2
IMPORT '../in/macros.pig';
people = LOAD '../in/people.tsv' AS (id:int, name:chararray, score:double, b:{(n:int)}, m:[]);
pets = LOAD '../in/pet*' AS (owner:int, pet);
old = older(people, $AGE);
STORE (JOIN old BY id LEFT, pets BY owner) INTO 'joined' USING PigStorage(',', '-schema');
STORE (COGROUP people BY id, pets BY owner) INTO 'grouped';
most = FOREACH (GROUP pets ALL) GENERATE MAX(pets.owner) AS n;
STORE (FILTER (CROSS old, pets) BY owner < most.n) INTO 'crossed';
