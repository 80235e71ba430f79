/* copy.h - deep copies, for values that must outlast their batch.
 * A large bag is pinned and shared rather than copied. */
#pragma once

#include "base/arena.h"
#include "value/value.h"

/* The bytes that a copy needs besides the cell itself; a multiple of 8. */
size_t value_footprint(Value value);

/* Copies what `value` points at to `*room`, and moves `*room` past it. */
Value value_copy_to(Value value, char **room);

/* Makes `*value` point at a copy in `arena`. False when memory runs out. */
bool value_keep(Value *value, Arena *arena);

/* Adds `distance` to each pointer in a copy, for when its bytes are about to be moved that far. */
void value_relocate(Value *value, ptrdiff_t distance);
