#include "body.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

ssize_t body_read(BodyReader *reader, char *bytes, size_t room)
{
    const HttpBody *body = reader->body;
    if (body->bytes) {
        size_t length = body->length - reader->within < room ? body->length - reader->within : room;
        memcpy(bytes, body->bytes + reader->within, length);
        reader->within += length;
        return (ssize_t)length;
    }
    if (reader->extent == body->extent_count)
        return 0;
    BodyExtent extent = body->extents[reader->extent];
    uint64_t left = extent.length - reader->within;
    ssize_t got =
        pread(body->fd, bytes, left < room ? left : room, (off_t)(extent.offset + reader->within));
    if (got <= 0) {
        errno = got < 0 ? errno : EIO;
        return -1;
    }
    reader->within = (uint64_t)got == left ? 0 : reader->within + (uint64_t)got;
    reader->extent += (uint64_t)got == left;
    return got;
}
