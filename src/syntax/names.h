/* names.h - a table from names to values that is never changed in place.
 * Adding a name makes a new table that shares nearly all of the old one, so a scope costs one
 * pointer and is left by forgetting it. NULL is the empty table. */
#pragma once

#include "base/guarded.h"
#include "base/suggest.h"

typedef struct NameTable NameTable;

/* Borrows `name` and `value`. A NULL value hides the name. */
const NameTable *names_with(GuardedArena *arena, const NameTable *table, const char *name,
                            void *value);

void *names_find(const NameTable *table, const char *name, size_t length); /* NULL if absent. */

void names_offer(const NameTable *table, Suggestion *suggestion);
