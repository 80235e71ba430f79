cp ../in/pets.tsv copy.tsv
cat copy.tsv
pets = LOAD 'copy.tsv' AS (owner:int, pet:chararray);
show pets
some = FILTER pets BY owner > 1;
ILLUSTRATE some;
