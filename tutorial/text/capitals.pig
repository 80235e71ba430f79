-- Which documents are not yet in lower case, and in how many lines?
lines = LOAD 'data/notes' USING PigStorage('\n', '-tagFile') AS (document:chararray, line:chararray);
mixed = FILTER lines BY line != LOWER(line);
to_do = FOREACH (GROUP mixed BY document) GENERATE group AS document, COUNT(mixed) AS lines;
DUMP to_do;
