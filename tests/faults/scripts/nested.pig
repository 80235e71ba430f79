people = LOAD '../in/people.tsv' AS (id:int, name:chararray, score:double, b:{(n:int)}, m:[]);
best = FOREACH (GROUP people BY (name, m#'k')) {
    high = FILTER people BY score > 1 AND id IN (1, 2, 3, 6, 11);
    ranked = ORDER high BY score DESC;
    two = LIMIT ranked 2;
    GENERATE FLATTEN(group), FLATTEN(two.b), (IsEmpty(high) ? 'none' : 'some') AS found;
};
DESCRIBE best;
EXPLAIN best;
STORE (RANK (DISTINCT (UNION best, (LIMIT best 1))) BY found DENSE) INTO 'ranked';
top = FOREACH (GROUP people BY name) {
    ranked = ORDER people BY score DESC;
    one = LIMIT ranked 1;
    GENERATE one;
};
DUMP top;
