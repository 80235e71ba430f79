-- The commonest words, as they are written.
lines  = LOAD 'data/notes' USING TextLoader() AS (line:chararray);
words  = FOREACH lines GENERATE FLATTEN(TOKENIZE(line)) AS word;
counts = FOREACH (GROUP words BY word) GENERATE group AS word, COUNT(words) AS uses;
top    = LIMIT (ORDER counts BY uses DESC, word) 5;
DUMP top;
