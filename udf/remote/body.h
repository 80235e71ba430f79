/* body.h - the bytes that a request sends: in memory, or in stretches of a temporary file. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct BodyExtent {
    uint64_t offset;
    uint64_t length;
} BodyExtent;

typedef struct HttpBody {
    const char *bytes; /* If NULL, they are in the file. */
    uint64_t length;
    int fd;
    BodyExtent *extents;
    size_t extent_count;
} HttpBody;

typedef struct BodyReader {
    const HttpBody *body;
    size_t extent;
    uint64_t within; /* That extent, or the memory. */
} BodyReader;

ssize_t body_read(BodyReader *reader, char *bytes, size_t room); /* 0 at the end, or -1. */
