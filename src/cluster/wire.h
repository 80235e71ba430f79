/* wire.h - a graph of structs as bytes, for another process of this same program.
 *
 * A struct travels as it is, and its WireVisit then names each pointer in it. The same visit serves
 * for writing and for reading, so the two cannot disagree. What is pointed at twice travels once,
 * and objects wait in a queue, so a long chain takes no stack.
 *
 * Both ends number the objects alike. An answer written to the Wire that was read, and read from
 * the one that was written, can therefore point at the originals.
 *
 * Start with wire_new. */
#ifndef TROTTER_CLUSTER_WIRE_H
#define TROTTER_CLUSTER_WIRE_H

#include "base/buffer.h"
#include "base/pointer_map.h"

typedef struct Wire Wire;
typedef struct WireObject WireObject;
typedef void WireVisit(Wire *wire, void *object);

struct Wire {
    GuardedArena *arena; /* Also holds what is read. */
    Error *err;
    Buffer *out;    /* Set to write, and NULL to read */
    const char *at; /* these bytes. */
    const char *end;
    WireObject *objects;
    size_t count;
    size_t visited;
    PointerMap numbers;
};

Wire wire_new(GuardedArena *arena, Error *err);
void wire_aim(Wire *wire, const char *bytes, size_t length); /* Turns to reading. */
/* Visits all that waits. Until then, what has been read may hold pointers that are not yet good. */
bool wire_finish(Wire *wire);
/* Forgets all but the first `count` objects, so that another answer can be read. */
void wire_rewind(Wire *wire, size_t count);

/* `slot` is the address of a pointer, which may be NULL. So may `visit`, for plain data. */
void wire_array(Wire *wire, const void *slot, size_t count, size_t size, WireVisit *visit);
#define WIRE_ARRAY(wire, pointer, count, visit)                                                    \
    wire_array(wire, &(pointer), count, sizeof *(pointer), visit)
#define WIRE_ONE(wire, pointer, visit) WIRE_ARRAY(wire, pointer, 1, visit)

void wire_text(Wire *wire, void *slot);                /* What is read is good at once. */
uint64_t wire_number(Wire *wire, uint64_t if_writing); /* Returns it, or the one read. */

#endif
