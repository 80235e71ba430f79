-- word-count.pig as a query.
lines  = LOAD 'data/notes' USING TextLoader() AS (line:chararray);
counts = (<- [?word ?uses] (lines ?line) (TOKENIZE ?line :> ?word) (c/count ?uses));
top    = LIMIT (ORDER counts BY uses DESC, word) 5;
DUMP top;
