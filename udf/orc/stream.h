/* stream.h - reads ranges of a file, which may be compressed in chunks, a window at a time.
 * The first failure fails the call and marks the Input. Reads give zeros from then on, so only
 * loops whose length comes from the file need to check. */
#pragma once

#include "protobuf.h"

/* One thread's use of one file. Set the first four members, and zero the rest. */
typedef struct Input {
    TrCall *call;
    const TrInputFile *file;
    const Codec *codec; /* NULL if the file is not compressed. */
    size_t chunk_size;
    size_t window; /* The most bytes that a stream may hold, or 0 for a whole chunk. */
    bool failed;
    Bytes packed;
    Bytes chunk;
    Bytes message;
} Input;

/* These two return false. */
bool input_damaged(Input *input, const char *reason);
bool input_out_of_memory(Input *input);
void *input_array(Input *input, size_t count, size_t size); /* Zeroed, from tr_alloc; or NULL. */
void input_close(Input *input);

/* Set the first three members, and zero the rest. The range must lie within the file. */
typedef struct Stream {
    Input *input;
    uint64_t offset;
    uint64_t end;
    size_t passed; /* How much of the chunk at `offset` earlier windows have held. */
    Bytes window;
    size_t at;
} Stream;

bool stream_refill(Stream *stream); /* The stream's end is a failure too. */
void stream_close(Stream *stream);

static inline unsigned stream_byte(Stream *stream)
{
    bool ready = stream->at < stream->window.length || stream_refill(stream);
    return ready ? stream->window.data[stream->at++] : 0;
}

void stream_read(Stream *stream, void *bytes, size_t length);
/* Appends to `bytes`, which grow only as far as the stream bears `length` out. */
bool stream_append(Stream *stream, Bytes *bytes, uint64_t length);
unsigned __int128 stream_varint(Stream *stream);

/* A whole range, decompressed. It lasts until the next call. */
Message input_message(Input *input, uint64_t offset, uint64_t length);
