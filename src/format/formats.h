/* formats.h - .pig_schema and .pig_header, the files that describe a stored folder. */
#pragma once

#include "format/spec.h"
#include "function/call.h"

/* The schema in the folder `path`, or beside the file `path`, in the call's memory. NULL if there
 * is none, and after failing the call. */
const Field *pig_schema_read(TrCall *call, const char *path);
void pig_schema_print(Buffer *out, const StoreSpec *spec);
void pig_header_print(Buffer *out, const Field *schema, char delimiter);
