/* table.h - a PointerMap for the planner's names. A key is an owner, a name, or both; either may be
 * NULL. The table borrows its keys. */
#pragma once

#include "base/pointer_map.h"

typedef struct TableEntry {
    const char *name;
    struct TableEntry *next; /* With the same owner, and a name of the same hash. */
    void *item;              /* These two are the caller's, and start out zeroed. */
    size_t number;
} TableEntry;

typedef PointerMap Table; /* Start with { .arena = arena }. */

/* A copy of the entry, zeroed if there is none. */
TableEntry table_get(const Table *table, const void *owner, const char *name);

/* Finds or adds the entry. Only adding allocates. */
TableEntry *table_put(Table *table, const void *owner, const char *name);
