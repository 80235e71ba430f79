-- The three words that best tell each document from the others.
lines = LOAD 'data/notes' USING PigStorage('\n', '-tagFile') AS (document:chararray, line:chararray);
words = FOREACH lines GENERATE document,
            FLATTEN(REGEX_SEARCH(LOWER(line), '([\\p{L}\']+)')) AS word;
words = FILTER words BY word IS NOT NULL;

-- Term frequency: a word's share of its document.
counts = FOREACH (GROUP words BY (document, word))
         GENERATE FLATTEN(group) AS (document, word), COUNT(words) AS uses;
sized  = FOREACH (GROUP counts BY document)
         GENERATE FLATTEN(counts), SUM(counts.uses) AS length;

-- Inverse document frequency: high for a word that few documents have.
names  = DISTINCT (FOREACH lines GENERATE document);
corpus = FOREACH (GROUP names ALL) GENERATE COUNT(names) AS documents;
rarity = FOREACH (GROUP sized BY word)
         GENERATE FLATTEN(sized), LOG((double)corpus.documents / COUNT(sized)) AS idf;

weights = FOREACH rarity GENERATE document AS document, word AS word,
              ROUND_TO(idf * uses / length, 3) AS weight;
keywords = FOREACH (GROUP weights BY document) {
    ranked = ORDER weights BY weight DESC, word;
    best   = LIMIT ranked 3;
    GENERATE group AS document, best.(word, weight);
};
DUMP keywords;
