/* types.h - the types that a script declares, and the type that two others share. */
#pragma once

#include "plan/bind/binder.h"

enum {
    MOST_FIELDS = 1000000, /* In one schema, at all depths together. */
    LONGEST_FIELD_NAME = 4096,
};

static inline Field field_named(Field field, const char *name)
{
    field.name = name;
    return field;
}

static inline Field field_holding(Type type, const Field *fields, size_t count)
{
    return (Field){ .type = type, .fields = fields, .count = count };
}

/* CUBE writes the text "unknown" for a null dimension whatever its type, and DESCRIBE still shows
 * that type. Such a field is marked in its otherwise unused `count`, so that whatever needs the
 * declared type gets a cast first. */
static inline Field field_holding_unknown(Field field)
{
    field.count = 1;
    return field;
}

static inline bool may_hold_unknown(const Field *field)
{
    return !type_is_complex(field->type) && field->count;
}

/* Sets `*name` to "prefix::name", unless either is NULL. */
bool add_prefix(Binder *binder, const char *prefix, const char **name, Span where);

/* These refuse what is past MOST_FIELDS or DEEPEST_VALUE. */
bool check_width(Binder *binder, size_t count, Span where);
bool check_type_size(Binder *binder, const Field *type, Span where);

/* Takes an AST_FIELD or any of the type nodes. */
bool bind_type(Binder *binder, const AstNode *node, Field *type);

/* The list after AS, in which a field that has only a type is named val_0, val_1 and so on. */
bool bind_schema(Binder *binder, const AstNode *as, Field *schema);

/* Applies AS to a value's own name and type. Whatever AS leaves out stays as it was. */
bool apply_declaration(Binder *binder, const Field *declared, const Field *given, Span where,
                       Field *result);

/* How to merge the insides of two tuples, bags or maps. */
typedef struct MergeRule {
    /* Whether an untyped or unknown part of that side takes the other side's type. Otherwise the
     * merged part is untyped too, and no value is converted. A map of unknown values never does. */
    bool yields[2];
    bool exact; /* Insides that differ at all become unknown. */
} MergeRule;

/* The type that both can be given, with the first name that either has. False, with no error, if
 * there is none. */
bool merge_types(GuardedArena *arena, const Field *a, const Field *b, MergeRule rule,
                 Field *merged);

/* For messages: "int", "tuple (x: int)". A long one is cut short. */
typedef struct TypeText {
    char text[120];
} TypeText;

TypeText type_text(const Field *type);
