-- capitals.pig as a query.
lines = LOAD 'data/notes' USING PigStorage('\n', '-tagFile') AS (document:chararray, line:chararray);
(?<- (stdout) [?document ?lines]
     (lines ?document ?line) (LOWER ?line :> ?lower) (not= ?line ?lower) (c/count ?lines))
