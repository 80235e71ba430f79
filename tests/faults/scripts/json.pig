records = LOAD '../in/records.json' USING JsonLoader('id:int, tags:{(t:chararray)}, more:[], price:bigdecimal');
STORE records INTO 'json' USING JsonStorage();
exec;
STORE (LOAD 'json' USING JsonLoader()) INTO 'binary' USING BinStorage();
exec;
r = LOAD 'binary' USING BinStorage();
DUMP r;
