/* layout.h - the Parquet schema in which a relation is stored. Every field is optional. */
#pragma once

#include "format.h"

typedef struct Layout {
    Element root;
    size_t column_count;
    size_t element_count;
} Layout;

/* From tr_alloc. NULL after failing the call, as for a schema that Parquet cannot hold. With
 * `pig_lists`, a bag's tuples are its repeated group, as Apache Pig has it. */
const Layout *layout_of(TrCall *call, const TrField *schema, bool pig_lists, int32_t scale);
