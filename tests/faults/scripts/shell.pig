-- args: --interactive
pets = LOAD '../in/pets.tsv' AS (owner:int, pet);
STORE (ORDER pets BY pet DESC) INTO 'sorted';
