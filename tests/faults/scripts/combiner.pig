people = LOAD '../in/people.tsv' AS (id:int, name:chararray, score:double, b:{(n:int)}, m:[]);
totals = FOREACH (GROUP people BY name) {
    ids = DISTINCT people.id;
    GENERATE group, COUNT(ids), SUM(people.score), MAX(people.name), AVG(people.id);
};
STORE totals INTO 'totals';
r = FOREACH (GROUP people ALL) GENERATE COUNT(people), MIN(people.name);
DUMP r;
