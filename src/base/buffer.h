/* buffer.h - bytes that grow at the end.
 * A zeroed Buffer is ready for use. Failure sticks: write freely, and check `failed` once. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef struct Buffer {
    char *bytes;
    size_t length;
    size_t capacity;
    bool failed;
    unsigned drains; /* How often growing has called `drain`. */
    /* Optional. Takes the bytes away and zeroes `length`, so that a text of any size can pass
     * through. It is called instead of growing once `drain_at` bytes are held. */
    bool (*drain)(struct Buffer *buffer);
    size_t drain_at;
} Buffer;

/* This many bytes past the reserved room can always be read and scribbled on, so that numbers and
 * short texts can move as whole words. */
enum {
    BUFFER_SLACK = COPY_SLACK
};

char *buffer_grow(Buffer *buffer, size_t room);

/* Returns room at the end, or NULL on failure. The caller adds what it used to `length`. */
static inline char *buffer_reserve(Buffer *buffer, size_t room)
{
    if (room >= buffer->capacity - buffer->length)
        return buffer_grow(buffer, room);
    return buffer->bytes + buffer->length;
}

static inline void buffer_add(Buffer *buffer, const void *bytes, size_t length)
{
    char *room = buffer_reserve(buffer, length);
    if (!room)
        return;
    bytes_copy(room, bytes, length);
    buffer->length += length;
}

static inline void buffer_add_byte(Buffer *buffer, char byte)
{
    char *room = buffer_reserve(buffer, 1);
    if (!room)
        return;
    *room = byte;
    buffer->length++;
}

/* For a buffer that is used as a stack. False if it is empty. */
static inline bool buffer_pop(Buffer *buffer, void *item, size_t size)
{
    if (buffer->length == 0)
        return false;
    buffer->length -= size;
    memcpy(item, buffer->bytes + buffer->length, size);
    return true;
}

void buffer_add_text(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Lends the contents with a NUL after them; "" after a failure. */
const char *buffer_text(Buffer *buffer);
void buffer_free(Buffer *buffer); /* Leaves it empty and usable. */

/* buffer_add, in the form that jansson calls. */
static inline int buffer_add_callback(const char *bytes, size_t length, void *buffer)
{
    buffer_add(buffer, bytes, length);
    return 0;
}

static inline void buffer_release(void *buffer) /* For arena_defer. */
{
    buffer_free(buffer);
}
