/* schema.h - the names and types of fields; udf.h has their layout.
 * The schema of a relation is a Field of type TR_TUPLE, whose `fields` are NULL when unknown.
 * Fields never change once made, so they share their parts freely. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "value/value.h"

typedef TrField Field;

static inline Field field_of(Type type)
{
    return (Field){ .type = type };
}

static inline bool schema_is_known(const Field *schema)
{
    return schema->fields != NULL;
}

/* The columns in a batch of this relation. */
static inline size_t schema_width(const Field *schema)
{
    return schema_is_known(schema) ? schema->count : 1;
}

/* Whether the types agree at every depth, whatever the names. */
bool field_same_type(const Field *a, const Field *b);

/* The type that arithmetic, a key or a UNION gives two simple types: the wider number, or the other
 * side for a bytearray. TR_NULL when they have none. */
Type type_common(Type a, Type b);

/* These write DESCRIBE's text. */
void field_print(Buffer *out, const Field *field);      /* p: (u: int) */
void field_print_type(Buffer *out, const Field *field); /* (u: int) */
void schema_print(Buffer *out, const Field *schema);    /* {x: int,p: (u: int)} */

/* Reads a list of fields from the text that a loader or function declares, such as
 * "a:int, b:bag{t:(x, y:map[long])}", with or without brackets around it. A bare word is a type if
 * it spells one, and otherwise the name of a bytearray. Braces around one tuple make a bag. */
bool schema_parse(const char *text, Arena *arena, Field *schema, Error *err);
bool schema_parse_bytes(const char *text, size_t length, Arena *arena, Field *schema, Error *err);

/* Reads exactly one field, so that "(a, b)" is a tuple. */
bool field_parse(const char *text, Arena *arena, Field *field, Error *err);
