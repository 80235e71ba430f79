/* pointer_map.h - remembers what a walk over a graph has made of each node. */
#pragma once

#include "base/guarded.h"

typedef struct PointerMapSlot PointerMapSlot;

/* Start with its `arena`. */
typedef struct PointerMap {
    GuardedArena *arena;
    PointerMapSlot *slots;
    size_t capacity;
    size_t count;
} PointerMap;

/* A key is a pointer that is not NULL, together with a number. */
void *pointer_map_get(const PointerMap *map, const void *pointer, size_t number); /* Or NULL. */
void pointer_map_put(PointerMap *map, const void *pointer, size_t number, const void *value);
