/* aliases.h - keeps the relations inside one call of a macro private, by renaming them.
 * As in Apache Pig, `kept` in the first call of `top` becomes macro_top_kept_0. A name that
 * reached the body through an argument or a result is the caller's, and stays as it is.
 * Pass the body's elements in order. */
#pragma once

#include "syntax/names.h"
#include "syntax/parser.h"

typedef struct AliasScope {
    GuardedArena *arena;
    Error *err;
    const char *macro;
    size_t call;                /* How many calls of the macro came before. */
    const NameTable *callers;   /* The arguments and results; any value but NULL. */
    const NameTable *assigned;  /* Those of them that the body has assigned; likewise. */
    const NameTable *relations; /* The private aliases so far. */
} AliasScope;

bool aliases_rename(AliasScope *scope, Element *element);
