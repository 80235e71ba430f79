/* types.h - the types that Avro's load as, and the Avro schema that a relation is stored with. */
#pragma once

#include "arguments.h"

/* What a type that holds no other loads as. */
TrType avro_scalar_type(const AvroType *type, Dialect dialect);

/* The schema of rows of this type, from tr_alloc. NULL after failing the call. `file` is where the
 * type is from, or NULL if the script gave it. */
const TrField *avro_describe(TrCall *call, const Arguments *arguments, AvroType *type,
                             const char *file);

/* The JSON of the schema to write these rows with. Null after failing the call. */
TrValue avro_derive(TrCall *call, const Arguments *arguments, const TrField *rows);
