/* sources.h - the callbacks of the builtin sources, for the table in builtins.c.
 * They are written against io.h, as a plugin's would be. */
#pragma once

#include <trotter/io.h>

void pig_loader_open(TrCall *call); /* `data` is NULL, or options that are always given. */
void line_loader_open(TrCall *call);
void text_reader_close(TrCall *call);
const TrField *pig_loader_schema(TrCall *call, TrListing *listing);
void text_read_block(TrCall *call, TrScan *scan, TrBlock *block);
