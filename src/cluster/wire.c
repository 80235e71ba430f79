/* A number is 8 bytes, little-endian. Bytes, arrays and shared objects open with a number that says
 * whether they are there. */
#include "cluster/wire.h"

enum {
    ABSENT,
    FOLLOWS,
    FIRST_SHARED, /* The number of the first shared object. */
};

Wire wire_new(GuardedArena *arena, Error *err)
{
    return (Wire){ .arena = arena, .err = err, .numbers.arena = arena };
}

void wire_start_reading(Wire *wire, const char *bytes, size_t length)
{
    wire->out = NULL;
    wire->at = bytes;
    wire->end = bytes + length;
}

bool wire_check(Wire *wire, bool is_sound)
{
    if (wire->out && wire->out->failed)
        return error_no_memory(wire->err);
    return (is_sound && !error_failed(wire->err)) ||
           error_run(wire->err, "a message that came through Spark is damaged");
}

/* NULL on failure. */
static const char *take(Wire *wire, size_t length)
{
    if (!wire_check(wire, length <= (size_t)(wire->end - wire->at)))
        return NULL;
    wire->at += length;
    return wire->at - length;
}

uint64_t wire_number(Wire *wire, uint64_t number)
{
    if (wire->out) {
        buffer_add(wire->out, &number, sizeof number);
        return number;
    }
    const char *bytes = take(wire, sizeof number);
    return bytes ? load64(bytes) : 0;
}

const char *wire_bytes(Wire *wire, const char *bytes, size_t length)
{
    if (wire_number(wire, bytes ? FOLLOWS : ABSENT) == ABSENT)
        return NULL;
    if (wire->out) {
        buffer_add(wire->out, bytes, length);
        return bytes;
    }
    bytes = take(wire, length);
    /* Texts and keys are read in whole words. */
    return bytes ? memcpy(guarded_zeroed(wire->arena, 1, length + BUFFER_SLACK), bytes, length)
                 : NULL;
}

const char *wire_text(Wire *wire, const char *text)
{
    return wire_bytes(wire, text, wire_number(wire, wire->out && text ? strlen(text) : 0));
}

void *wire_array(Wire *wire, const void *items, size_t count, size_t size, WireCoder *coder)
{
    if (wire_number(wire, items ? FOLLOWS : ABSENT) == ABSENT ||
        !wire_check(wire, wire->out || count <= (size_t)(wire->end - wire->at)))
        return NULL;
    char *copy = wire->out ? guarded_copy(wire->arena, items, count * size)
                           : guarded_zeroed(wire->arena, count, size);
    for (size_t i = 0; i < count; i++)
        coder(wire, copy + i * size);
    return copy;
}

const void *wire_shared(Wire *wire, const void *items, size_t count, size_t size, WireCoder *coder)
{
    /* An array and its first element, or a struct and its first member, are different objects. */
    size_t shape = count ^ (uintptr_t)coder << 20;
    const size_t *known = wire->out && items ? pointer_map_get(&wire->numbers, items, shape) : NULL;
    uint64_t number = wire_number(wire, known ? FIRST_SHARED + *known : items ? FOLLOWS : ABSENT);
    if (number == ABSENT || !wire_check(wire, number < FIRST_SHARED + wire->shared_count))
        return NULL;
    if (number != FOLLOWS)
        return wire->shared[number - FIRST_SHARED];
    const void *copy = wire_array(wire, items, count, size, coder);
    items = wire->out ? items : copy;
    if (!wire_check(wire, items != NULL))
        return NULL;
    pointer_map_put(&wire->numbers, items, shape,
                    guarded_copy(wire->arena, &wire->shared_count, sizeof(size_t)));
    GUARDED_PUSH(wire->arena, wire->shared, wire->shared_count, items);
    return items;
}
