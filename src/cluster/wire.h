/* wire.h - the primitives of the cluster's encoding: numbers, texts, arrays and shared objects.
 *
 * One function serves for writing and for reading, so the two cannot disagree. Each call takes what
 * is to be written and returns it, or ignores its argument and returns what it has read:
 *
 *     column.width = wire_number(wire, column.width);
 *
 * A WireCoder does that to each member of a struct that should travel. It works on a copy when
 * writing and on a zeroed struct when reading, so no address ever travels. After a failure, reading
 * gives zeros and NULLs. */
#pragma once

#include "base/buffer.h"
#include "base/pointer_map.h"

/* Start with wire_new. */
typedef struct Wire {
    GuardedArena *arena; /* Holds what is read, and the copies. */
    Error *err;
    Buffer *out;    /* Set to write, and NULL to read */
    const char *at; /* these bytes. */
    const char *end;
    const void **shared; /* In the order in which they were completed. */
    size_t shared_count;
    PointerMap numbers;
} Wire;

typedef void WireCoder(Wire *wire, void *object);

Wire wire_new(GuardedArena *arena, Error *err);
void wire_start_reading(Wire *wire, const char *bytes, size_t length);
bool wire_check(Wire *wire, bool is_sound); /* False if it is not, or if anything has failed. */

/* Any of the pointers may be NULL, and then arrives so. */
uint64_t wire_number(Wire *wire, uint64_t number);
const char *wire_bytes(Wire *wire, const char *bytes, size_t length);
const char *wire_text(Wire *wire, const char *text);
void *wire_array(Wire *wire, const void *items, size_t count, size_t size, WireCoder *coder);
/* An array that travels once, however often it is mentioned. Both ends number these alike, so an
 * answer that is written to the Wire that was read can mention the originals. */
const void *wire_shared(Wire *wire, const void *items, size_t count, size_t size, WireCoder *coder);

/* These assign the results. */
#define WIRE_NUMBER(wire, member) ((member) = wire_number(wire, member))
#define WIRE_TEXT(wire, member) ((member) = wire_text(wire, member))
#define WIRE_BYTES(wire, bytes, length)                                                            \
    ((bytes) = wire_bytes(wire, bytes, WIRE_NUMBER(wire, length)))
#define WIRE_ARRAY(wire, items, count, coder)                                                      \
    ((items) = wire_array(wire, items, WIRE_NUMBER(wire, count), sizeof *(items), coder))
#define WIRE_SHARED(wire, object, coder)                                                           \
    ((object) = wire_shared(wire, object, 1, sizeof *(object), coder))
