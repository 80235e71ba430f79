/* json_shape.h - the tree of keys that JSON() has seen, or that a schema reads.
 * Shapes come from malloc and belong to one instance. */
#pragma once

#include "common/json_values.h"
#include "table.h"

#define NO_PLACE SIZE_MAX

/* The values found under one key, or the items of the arrays there. */
typedef struct Shape {
    struct Shape **members; /* Of its objects, in order of first appearance. */
    size_t count;
    size_t capacity;
    uint32_t *slots; /* A hash table of members, counted from 1. */
    size_t slot_count;
    struct Shape *items;

    unsigned kinds; /* While looking: what has been seen. */

    /* While reading. The first members are then the fields of its type, in order. */
    size_t place;      /* The field that the key fills, or NO_PLACE. */
    bool exact;        /* The key is not merely like that field's name. */
    bool holds_values; /* A bag's items fill its one field, even if they are objects. */

    size_t key_length;
    char key[];
} Shape;

/* These two give NULL after failing the call. */
Shape *shape_new(TrCall *call, TrValue key);
Shape *shape_add(TrCall *call, Shape *parent, TrValue key);
void shape_free(Shape *shape); /* Accepts NULL. */

size_t shape_search(const Shape *parent, TrValue key);

static inline TrValue shape_key(const Shape *shape)
{
    return text_between(shape->key, shape->key + shape->key_length);
}

/* The member's index, or NO_PLACE. The one at `likely` is tried first. */
static inline size_t shape_find(const Shape *parent, TrValue key, size_t likely)
{
    return likely < parent->count && json_same_key(shape_key(parent->members[likely]), key)
               ? likely
               : shape_search(parent, key);
}
