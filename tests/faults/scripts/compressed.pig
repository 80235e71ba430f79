people = LOAD '../in/people.{gz,bz2}';
STORE people INTO 'out.gz';
STORE people INTO 'out.bz2';
STORE people INTO 'out.zst';
r = LOAD 'out.zst';
DUMP r;
