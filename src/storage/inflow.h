/* inflow.h - the bytes of a file, of a stretch of one or of a pipe, decompressed on the way.
 * An Inflow borrows its descriptor, belongs to one thread at a time, and must not move once it
 * decompresses. */
#ifndef TROTTER_STORAGE_INFLOW_H
#define TROTTER_STORAGE_INFLOW_H

#include "base/error.h"
#include "base/settings.h"

#include <sys/types.h>

typedef struct Codec Codec;

typedef struct Inflow {
    int fd;
    const char *name; /* For messages. */
    bool bounded;     /* It is the stretch from `offset` to `end`, all of which must be there. */
    uint64_t offset;  /* Otherwise this counts the bytes taken from the descriptor. */
    uint64_t end;
    const Codec *codec;
    void *state; /* The codec's. */
} Inflow;

bool inflow_decompress(Inflow *inflow, const Codec *codec, const Settings *settings, Error *err);
void inflow_close(Inflow *inflow); /* Accepts a zeroed Inflow. */

/* Each returns the bytes read, which are fewer than `length` only at the end, or -1. */
ssize_t inflow_read(Inflow *inflow, char *bytes, size_t length, Error *err);
ssize_t inflow_read_raw(Inflow *inflow, char *bytes, size_t length, Error *err); /* For codecs. */

/* Waits for one of poll's events on a pipe, and gives up on an interrupt. */
bool pipe_await(int fd, short event, Error *err);

#endif
