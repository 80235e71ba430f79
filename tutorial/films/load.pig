-- The two inputs, for the other scripts to IMPORT.
films = LOAD 'data/films.jsonl' USING JsonLoader(
    'id:chararray, title:chararray, year:int, genre:chararray,
     director:(id:chararray, name:chararray), actors:{(id:chararray, role:chararray)}');
artists = LOAD 'data/artists.jsonl' USING JsonLoader('id:chararray, name:chararray, born:int');
