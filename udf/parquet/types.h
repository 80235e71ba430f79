/* types.h - which of Pig's types a column has, and how its stored values become such. */
#pragma once

#include "format.h"

typedef enum Conversion {
    CONVERT_NOTHING,
    CONVERT_UNSIGNED,
    CONVERT_DECIMAL,
    CONVERT_DATE,
    CONVERT_TIME,
    CONVERT_TIMESTAMP,
    CONVERT_INT96,
    CONVERT_UUID,
    CONVERT_FLOAT16,
} Conversion;

typedef struct ColumnType {
    const Element *element;
    TrType type; /* TR_NULL for a column of the null type. */
    Conversion conversion;
} ColumnType;

/* With `pig_types`, times stay as they are stored, as under Apache Pig. */
ColumnType column_type(const Element *element, bool pig_types);

/* Converts stored values in place, and passes over nulls. What it makes comes from tr_alloc. */
void column_type_convert(TrCall *call, const ColumnType *type, TrValue *values, size_t count);
