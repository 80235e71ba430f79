-- Who played what: first by the actor's id, then by name.
IMPORT 'load.pig';

roles = FOREACH films GENERATE title, FLATTEN(actors) AS (actor, role);
SHOW roles 4;

joined  = JOIN roles BY actor, artists BY id;
credits = ORDER (FOREACH joined GENERATE title AS title, name AS name, role AS role) BY title, name;
SHOW credits 4;
