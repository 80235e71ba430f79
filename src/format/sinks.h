/* sinks.h - the callbacks of the builtin sinks, for the table in builtins.c.
 * They are written against io.h, as a plugin's would be. */
#pragma once

#include <trotter/io.h>

void pig_storage_prepare(TrCall *call, const TrField *schema, TrFolder *folder);
void pig_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output);
void dump_write(TrCall *call, const TrBatch *batch, TrOutput *output);
