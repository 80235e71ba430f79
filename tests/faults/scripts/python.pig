REGISTER '../in/functions.py' USING python AS py;
r = FOREACH (LOAD '../in/pets.tsv' AS (owner:int, pet:chararray)) GENERATE py.words(pet);
DUMP r;
