/* writer.h - lets a sink add a few bytes at a time, without a call to Trotter for each.
 * It fills room from tr_reserve. Flush it before any other use of the output, and at the end. */
#pragma once

#include <trotter/udf.h>

enum {
    WRITER_ROOM = 256 /* The fewest bytes that it reserves. */
};

/* Set `output`, and zero the rest. */
typedef struct Writer {
    TrOutput *output;
    char *room;
    size_t size;
    size_t used;
    bool failed; /* The run has failed, so a long loop may as well stop. */
} Writer;

static inline void writer_flush(Writer *writer)
{
    if (writer->used)
        tr_commit(writer->output, writer->used);
    writer->size = writer->used = 0;
}

/* Room for `length` bytes, or NULL. The caller adds what it fills to `used`. */
static inline char *writer_reserve(Writer *writer, size_t length)
{
    if (length < writer->size - writer->used)
        return writer->room + writer->used;
    writer_flush(writer);
    size_t size = length < WRITER_ROOM ? WRITER_ROOM : length;
    writer->room = tr_reserve(writer->output, size);
    writer->size = writer->room ? size : 0;
    writer->failed |= !writer->room;
    return writer->room;
}

static inline void writer_add(Writer *writer, const void *bytes, size_t length)
{
    char *room = length ? writer_reserve(writer, length) : NULL;
    if (!room)
        return;
    memcpy(room, bytes, length);
    writer->used += length;
}

static inline void writer_add_byte(Writer *writer, char byte)
{
    writer_add(writer, &byte, 1);
}

/* As PigStorage prints it. */
static inline void writer_add_value(Writer *writer, TrValue value)
{
    writer_flush(writer);
    tr_write_value(writer->output, value);
}
