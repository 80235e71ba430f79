/* table.h - a hash table for the planner. A key is an owner, a name, or both; either may be NULL.
 * The table borrows its keys, and takes its slots from an arena under a guard. */
#ifndef TROTTER_PLAN_BIND_TABLE_H
#define TROTTER_PLAN_BIND_TABLE_H

#include "base/arena.h"

typedef struct TableEntry {
    const void *owner;
    const char *name;
    uint64_t hash; /* 0 in a free slot. */
    void *item;    /* These two are the caller's, and start out zeroed. */
    size_t number;
} TableEntry;

/* Start with { .arena = arena }. */
typedef struct Table {
    Arena *arena;
    TableEntry *slots;
    size_t capacity;
    size_t count;
} Table;

/* A copy of the entry, zeroed if there is none. */
TableEntry table_get(const Table *table, const void *owner, const char *name);

/* Finds or adds the entry, and lends it until another is added. Only adding allocates. */
TableEntry *table_put(Table *table, const void *owner, const char *name);

#endif
