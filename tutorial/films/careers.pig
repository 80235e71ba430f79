-- Each artist's films, played and directed.
IMPORT 'load.pig';

parts = FOREACH films GENERATE title, FLATTEN(actors.id) AS actor;
work  = COGROUP artists BY id, parts BY actor, films BY director.id;
careers = FOREACH work GENERATE FLATTEN(artists.name) AS name,
              parts.title AS played, films.title AS directed;
DUMP careers;
