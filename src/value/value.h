/* value.h - the 16-byte cell that holds any value; udf.h has its layout.
 * A cell owns nothing. What it points at lies in an input buffer, an arena or a large bag.
 * A value is null or has the type that its schema declares, at every depth, except under a
 * declared bytearray, which means "untyped" and may hold anything. */
#pragma once

#include "base/bytes.h"

#include <trotter/udf.h>

typedef TrValue Value;
typedef TrType Type;

enum {
    TYPE_COUNT = TR_BAG + 1,
    DEEPEST_VALUE = 200, /* Whatever reads nested data or types refuses more levels than this. */
};

#define LONGEST_TEXT (1024 * MIB)

const char *type_name(Type type); /* As a script spells it. */

static inline bool type_is_number(Type type)
{
    return (type >= TR_INT && type <= TR_DOUBLE) || type == TR_BIGINTEGER || type == TR_BIGDECIMAL;
}

static inline bool type_is_text(Type type)
{
    return type == TR_BYTEARRAY || type == TR_CHARARRAY;
}

/* Whether the cell points at `length` bytes. */
static inline bool type_has_bytes(Type type)
{
    return type >= TR_BYTEARRAY && type <= TR_BIGDECIMAL;
}

static inline bool type_has_pointer(Type type)
{
    return type >= TR_BYTEARRAY;
}

static inline bool type_is_complex(Type type)
{
    return type >= TR_MAP;
}

/* These borrow what they are given. */
static inline Value value_bytes(Type type, const char *bytes, size_t length)
{
    return (Value){ .type = type, .length = (uint32_t)length, .as.text = bytes };
}

static inline Value value_text(const char *text, size_t length)
{
    return value_bytes(TR_CHARARRAY, text, length);
}

static inline Value value_tuple(const Value *fields, size_t count)
{
    return (Value){ .type = TR_TUPLE, .length = (uint32_t)count, .as.fields = fields };
}

static inline Value value_map(const Value *keys_and_values, size_t pairs)
{
    return (Value){ .type = TR_MAP, .length = (uint32_t)pairs, .as.fields = keys_and_values };
}

/* The fields from `index` on; null for what is no tuple. */
static inline Value tuple_tail(Value tuple, size_t index)
{
    if (tuple.type != TR_TUPLE)
        return tr_null();
    return index < tuple.length ? value_tuple(tuple.as.fields + index, tuple.length - index)
                                : value_tuple(NULL, 0);
}

/* The cells that a tuple or map points at. */
static inline size_t value_cell_count(Value value)
{
    return value.type == TR_MAP ? 2 * (size_t)value.length : value.length;
}

/* Equal text at two addresses is not the same cell. */
static inline bool value_is_same_cell(Value a, Value b)
{
    return a.type == b.type && a.length == b.length && a.as.integer == b.as.integer;
}

static inline bool value_is_true(Value value)
{
    return value.type == TR_BOOLEAN && value.as.integer;
}

/* Null for a missing key, and for what is no map. */
Value map_lookup(Value map, const char *key, size_t length);
