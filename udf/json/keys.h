/* keys.h - which key of a JSON file fills which field of JsonLoader's schema.
 *
 * A key takes the field of its name. The file's first objects settle the rest, for each tuple of
 * the schema: which fields take a key that differs in case and punctuation, and which are tied to a
 * key by position. docs/formats.md has the rule. Threads share the result, and write only its
 * atomic members. */
#pragma once

#include "common/json_values.h"

#include <stdatomic.h>
#include <trotter/io.h>

enum {
    SURVEYED_OBJECTS = 1000
};

/* How a key fits a field. */
typedef enum KeyMatch {
    MATCH_NONE,
    MATCH_LOOSE, /* It is the name but for case and punctuation. */
    MATCH_TIE,
    MATCH_EXACT,
} KeyMatch;

typedef struct KeyIndex KeyIndex;

/* The schema, or one of its fields at any depth, as one file fills it. */
typedef struct JsonField {
    const TrField *declared;
    const struct JsonField *parent;
    TrValue name;       /* For a field without one, the key that JsonStorage gives it. */
    TrValue key;        /* The name, or the key that is tied to the field. */
    KeyMatch match;     /* The best among the first objects. */
    atomic_bool filled; /* Some key has taken it. */

    /* The fields of a tuple or of a bag's tuples, or a map's values. NULL if none are declared. */
    struct JsonField *members;
    size_t count;
    atomic_bool used; /* An object has been read into the members. */
    KeyIndex *index;  /* NULL unless keys choose among the members. */
} JsonField;

/* Reads the file's first objects. NULL after failing the call. */
JsonField *json_keys_survey(TrCall *call, const TrInputFile *file, const TrField *schema,
                            JsonParser *parser);

JsonField *json_keys_search(const JsonField *tuple, TrValue key, KeyMatch *match);

/* Lists a few keys of the first objects that fill no member, then gives null. Start `*at` at 0. */
TrValue json_keys_next_left_over(const JsonField *tuple, size_t *at);

/* These four are in reports.c. The first fails the call, for a key that names a field which is
 * tied to another. */
void json_keys_refuse(TrCall *call, const TrInputFile *file, const JsonField *field, TrValue key);
void json_keys_count_rival(TrCall *call, const JsonField *field, TrValue key);
void json_keys_count_ties(TrCall *call, const JsonField *tuple, TrValue sample);
void json_keys_count_unfilled(TrCall *call, const JsonField *tuple, TrValue sample);

/* The member of `tuple` that a key matches, or NULL. The one at `likely` is tried first. A key that
 * names a tied field matches it exactly or loosely. */
static inline JsonField *json_keys_find(const JsonField *tuple, TrValue key, size_t likely,
                                        KeyMatch *match)
{
    if (likely >= tuple->count || !json_same_key(tuple->members[likely].key, key))
        return json_keys_search(tuple, key, match);
    *match = tuple->members[likely].match == MATCH_TIE ? MATCH_TIE : MATCH_EXACT;
    return &tuple->members[likely];
}

/* What follows the object just parsed from `line`, past the marks that an array would put there. */
static inline TrValue json_line_rest(const JsonParser *parser, TrValue line)
{
    size_t at = (size_t)(parser->rest - line.as.text);
    while (at < line.length && line.as.text[at] && strchr(",] \t", line.as.text[at]))
        at++;
    return tr_slice(line, at, line.length);
}
