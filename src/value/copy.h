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

/* ---- The parts of a copy, in line for the loop that fills a bag ---- */

static inline size_t padded_length(size_t length)
{
    return (length + 7) & ~(size_t)7;
}

static inline size_t cells_footprint(const Value *cells, size_t count)
{
    size_t size = count * sizeof *cells;
    for (size_t i = 0; i < count; i++) {
        if (type_has_bytes(cells[i].type))
            size += padded_length(cells[i].length);
        else if (type_is_complex(cells[i].type))
            size += value_footprint(cells[i]);
    }
    return size;
}

static inline const char *bytes_copy_to(Value value, char **room)
{
    char *bytes = *room;
    size_t size = padded_length(value.length);
    if (size)
        store64(bytes + size - 8, 0); /* The padding may be written to disk. */
    bytes_copy(bytes, value.as.text, value.length);
    *room += size;
    return bytes;
}

static inline const Value *cells_copy_to(const Value *cells, size_t count, char **room)
{
    Value *copies = (Value *)*room;
    *room += count * sizeof *cells;
    for (size_t i = 0; i < count; i++) {
        Value cell = { .type = cells[i].type, .length = cells[i].length, .as = cells[i].as };
        if (type_has_bytes(cell.type))
            cell.as.text = bytes_copy_to(cell, room);
        else if (type_is_complex(cell.type))
            cell = value_copy_to(cell, room);
        copies[i] = cell;
    }
    return copies;
}
