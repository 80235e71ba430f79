/* output_buffer.h - lets a builtin sink print straight into the bytes that tr_write adds to. */
#ifndef TROTTER_FORMAT_OUTPUT_BUFFER_H
#define TROTTER_FORMAT_OUTPUT_BUFFER_H

#include "base/buffer.h"

#include <trotter/io.h>

typedef struct BufferedOutput {
    TrOutput public;
    Buffer *bytes;
} BufferedOutput;

static inline Buffer *output_buffer(TrOutput *output)
{
    return ((BufferedOutput *)output)->bytes;
}

#endif
