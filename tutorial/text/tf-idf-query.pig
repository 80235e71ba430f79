-- tf-idf.pig as queries.
lines = LOAD 'data/notes' USING PigStorage('\n', '-tagFile') AS (document:chararray, line:chararray);
counts = (<- [?document ?word ?uses] (lines ?document ?line) (LOWER ?line :> ?lower)
             (REGEX_SEARCH ?lower "([\\p{L}']+)" :> ?word) (c/count ?uses));

lengths = (<- [?document ?length] (counts ?document _ ?uses) (c/sum ?uses :> ?length));
spread  = (<- [?word ?having] (counts _ ?word _) (c/count ?having));
corpus  = (<- [?documents] (lines ?document _) (c/distinct-count ?document :> ?documents));
weights = (<- [?document ?word ?weight]
              (counts ?document ?word ?uses) (lengths ?document ?length) (spread ?word ?having)
              (corpus ?documents) (cross-join) (:distinct false)
              (/ ?documents ?having :> ?rarity) (LOG ?rarity :> ?idf)
              (* ?idf ?uses :> ?score) (/ ?score ?length :> ?exact) (ROUND_TO ?exact 3 :> ?weight));

keywords = FOREACH (GROUP weights BY document) {
    ranked = ORDER weights BY weight DESC, word;
    best   = LIMIT ranked 3;
    GENERATE group AS document, best.(word, weight);
};
DUMP keywords;
