/* input_stream.h - the bytes of a file, of a range of one or of a pipe, decompressed on the way.
 * An InputStream borrows its file, belongs to one thread at a time, and must not move once it
 * decompresses. */
#pragma once

#include "fs/read_ahead.h"

#include <sys/types.h>

typedef struct Codec Codec;

typedef struct InputStream {
    OpenFile file;
    const char *name; /* For messages. */
    bool bounded;     /* It is the range from `offset` to `end`, all of which must be there. */
    uint64_t offset;  /* Otherwise this counts the bytes taken from the descriptor. */
    uint64_t end;
    const Codec *codec;
    void *state;         /* The codec's. */
    RangeCursor *cursor; /* If it is set, it may have the bytes already. */
} InputStream;

bool input_stream_decompress(InputStream *in, const Codec *codec, const Settings *settings,
                             Error *err);
void input_stream_close(InputStream *in); /* Accepts a zeroed InputStream. */

/* Each returns the bytes read, which are fewer than `length` only at the end, or -1. */
ssize_t input_stream_read(InputStream *in, char *bytes, size_t length, Error *err);
ssize_t input_stream_read_raw(InputStream *in, char *bytes, size_t length,
                              Error *err); /* For codecs. */
