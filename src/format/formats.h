/* formats.h - the builtin sinks, as the table in builtins.c and the rest of this
 * layer see them. They are written against udf.h, and reach behind it where that is faster. */
#ifndef TROTTER_FORMAT_FORMATS_H
#define TROTTER_FORMAT_FORMATS_H

#include "format/spec.h"
#include "format/text/options.h"
#include "format/type_codes.h"
#include "function/call.h"

/* ---- text/store.c ---- */

void pig_storage_prepare(TrCall *call, const Field *schema, TrFolder *folder);
void pig_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output);
void dump_write(TrCall *call, const TrBatch *batch, TrOutput *output);

/* ---- json/store.c ---- */

void json_storage_open(TrCall *call);
void json_storage_prepare(TrCall *call, const Field *schema, TrFolder *folder);
void json_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output);

/* ---- binstorage/store.c ---- */

void bin_storage_prepare(TrCall *call, const Field *schema, TrFolder *folder);
void bin_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output);

/* ---- pig_schema.c: the files that describe a stored folder ---- */

/* The schema in the folder `path`, or beside the file `path`, in the call's memory. NULL if there
 * is none, and after failing the call. */
const Field *pig_schema_read(TrCall *call, const char *path);
void pig_schema_print(Buffer *out, const StoreSpec *spec);
void pig_header_print(Buffer *out, const Field *schema, char delimiter);

#endif
