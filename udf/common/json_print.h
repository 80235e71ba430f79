/* json_print.h - writes rows as lines of compact JSON. A JsonPrinter belongs to one instance. */
#pragma once

#include <trotter/io.h>

typedef struct JsonPrinter JsonPrinter;

/* From tr_alloc. As in Apache Pig, a bag holds objects, and a map's values and untyped fields are
 * strings. If it is `natural`, a bag of one field is a plain array, and every value keeps its type.
 */
JsonPrinter *json_printer_new(TrCall *call, bool natural);
void json_require_keys(TrCall *call, const TrField *schema); /* Fails if it has no fields. */
void json_print_rows(TrCall *call, JsonPrinter *shared, const TrBatch *batch, const TrField *schema,
                     TrOutput *output);
