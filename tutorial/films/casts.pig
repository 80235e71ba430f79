-- Each film with its whole cast, stored as JSON again.
IMPORT 'load.pig';

roles   = FOREACH films GENERATE id AS film, FLATTEN(actors) AS (actor, role);
credits = FOREACH (JOIN roles BY actor, artists BY id)
          GENERATE film AS film, name AS name, born AS born, role AS role;

together = COGROUP films BY id, credits BY film;
casts = FOREACH together {
    billing = ORDER credits BY name;
    GENERATE FLATTEN(films.(title, year)) AS (title, year), billing.(name, born, role) AS players;
};
STORE casts INTO 'out/casts' USING JsonStorage();
