#include "base/buffer.h"

#include <stdlib.h>

static char *fail(Buffer *buffer)
{
    buffer->failed = true;
    return NULL;
}

char *buffer_grow(Buffer *buffer, size_t room)
{
    if (buffer->failed || room > SIZE_MAX / 4)
        return fail(buffer);
    if (buffer->drain && buffer->length >= buffer->drain_at) {
        buffer->drains++;
        if (!buffer->drain(buffer))
            return fail(buffer);
        if (room < buffer->capacity - buffer->length)
            return buffer->bytes + buffer->length;
    }
    size_t capacity = size_max(buffer->length + room + 1, buffer->capacity * 3 / 2 + 128);
    char *bytes = realloc(buffer->bytes, capacity + BUFFER_SLACK);
    if (!bytes)
        return fail(buffer);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return bytes + buffer->length;
}

void buffer_add_text(Buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *room = buffer_reserve(buffer, length);
    if (!room)
        return;
    va_start(args, format);
    vsnprintf(room, length + 1, format, args);
    va_end(args);
    buffer->length += length;
}

const char *buffer_text(Buffer *buffer)
{
    if (buffer->failed || !buffer->bytes)
        return "";
    buffer->bytes[buffer->length] = '\0';
    return buffer->bytes;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (Buffer){ 0 };
}
