-- The sign-ins of the period, each with its day. trotter-flow gives $days, and _tree.yaml $input.
DEFINE logins_in_period() RETURNS dated {
    tagged = LOAD '$input/$days' USING PigStorage('\t', '-tagPath')
             AS (path:chararray, time:chararray, user:chararray, app:chararray);
    $dated = FOREACH tagged GENERATE REGEX_EXTRACT(path, '.*/(.*)/', 1) AS day, user, app;
};
