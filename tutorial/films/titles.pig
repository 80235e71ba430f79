-- The titles of each year, and of each director.
IMPORT 'load.pig';

by_year = GROUP films BY year;
yearly  = FOREACH by_year GENERATE group AS year, films.title AS titles;
DESCRIBE yearly;
DUMP yearly;

by_director = GROUP films BY director.name;
careers = FOREACH by_director {
    in_order = ORDER films BY year, title;
    GENERATE group AS director, in_order.(year, title) AS works;
};
DESCRIBE careers;
DUMP careers;
