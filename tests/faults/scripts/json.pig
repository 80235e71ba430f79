records = LOAD '../in/records.json' USING JsonLoader('id:int, tags:{(t:chararray)}, more:[], price:bigdecimal');
STORE records INTO 'json' USING JsonStorage();
STORE (LOAD 'json' USING JsonLoader()) INTO 'binary' USING BinStorage();
DUMP (LOAD 'binary' USING BinStorage());
