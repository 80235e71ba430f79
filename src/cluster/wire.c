/* A pointer is written as its object's number, from 1. On first mention the object's size and
 * bytes follow. */
#include "cluster/wire.h"

struct WireObject {
    char *address;
    size_t bytes;
    size_t size; /* Of each of its elements. */
    WireVisit *visit;
};

Wire wire_new(GuardedArena *arena, Error *err)
{
    return (Wire){ .arena = arena, .err = err, .numbers.arena = arena };
}

void wire_aim(Wire *wire, const char *bytes, size_t length)
{
    wire->out = NULL;
    wire->at = bytes;
    wire->end = bytes + length;
}

static bool expect(Wire *wire, bool is_sound)
{
    return (is_sound && !error_failed(wire->err)) ||
           error_run(wire->err, "a message that came through Spark is damaged");
}

/* NULL on failure. */
static const char *take(Wire *wire, size_t length)
{
    if (!expect(wire, length <= (size_t)(wire->end - wire->at)))
        return NULL;
    wire->at += length;
    return wire->at - length;
}

uint64_t wire_number(Wire *wire, uint64_t if_writing)
{
    if (wire->out) {
        buffer_add(wire->out, &if_writing, sizeof if_writing);
        return if_writing;
    }
    const char *bytes = take(wire, sizeof(uint64_t));
    return bytes ? load64(bytes) : 0;
}

/* An array and its first element, or a struct and its first member, are different objects. */
static size_t shape_of(WireObject object)
{
    return object.bytes ^ (uintptr_t)object.visit << 20;
}

static void enqueue(Wire *wire, WireObject object)
{
    GUARDED_PUSH(wire->arena, wire->objects, wire->count, object);
    const size_t *number = guarded_copy(wire->arena, &wire->count, sizeof wire->count);
    pointer_map_put(&wire->numbers, object.address, shape_of(object), number);
}

static void write_pointer(Wire *wire, WireObject object)
{
    if (!object.address) {
        wire_number(wire, 0);
        return;
    }
    const size_t *known = pointer_map_get(&wire->numbers, object.address, shape_of(object));
    wire_number(wire, known ? *known : wire->count + 1);
    if (known)
        return;
    enqueue(wire, object);
    wire_number(wire, object.bytes);
    buffer_add(wire->out, object.address, object.bytes);
}

static char *read_pointer(Wire *wire, WireObject object)
{
    uint64_t number = wire_number(wire, 0);
    if (number == 0 || !expect(wire, number <= wire->count + 1))
        return NULL;
    if (number <= wire->count)
        return wire->objects[number - 1].address;
    object.bytes = wire_number(wire, 0);
    const char *bytes = take(wire, object.bytes);
    if (!bytes)
        return NULL;
    /* Texts and keys are read in whole words. */
    object.address =
        guarded_zeroed(wire->arena, 1, object.bytes + (object.visit ? 1 : BUFFER_SLACK));
    bytes_copy(object.address, bytes, object.bytes);
    enqueue(wire, object);
    return object.address;
}

void wire_array(Wire *wire, const void *slot, size_t count, size_t size, WireVisit *visit)
{
    WireObject object = { NULL, count * size, size, visit };
    if (wire->out) {
        memcpy(&object.address, slot, sizeof object.address);
        write_pointer(wire, object);
    } else {
        char *address = read_pointer(wire, object);
        memcpy((void *)slot, &address, sizeof address);
    }
}

void wire_text(Wire *wire, void *slot)
{
    const char *text = *(const char **)slot;
    wire_array(wire, slot, wire->out && text ? strlen(text) + 1 : 0, 1, NULL);
}

bool wire_finish(Wire *wire)
{
    while (wire->visited < wire->count && !error_failed(wire->err)) {
        WireObject object = wire->objects[wire->visited++];
        for (size_t at = 0; object.visit && at < object.bytes; at += object.size)
            object.visit(wire, object.address + at);
    }
    if (wire->out && wire->out->failed)
        return error_no_memory(wire->err);
    return !error_failed(wire->err);
}

void wire_rewind(Wire *wire, size_t count)
{
    wire->count = count;
    wire->visited = count;
}
