/* output_buffer.h - lets a builtin sink print straight into the bytes that tr_write adds to. */
#pragma once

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
