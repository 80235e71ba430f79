/* foreign.h - recognising files that a text loader would read as rows of garbage.
 * Text may start with the letters of a format's mark, so such a mark alone is never enough. */
#pragma once

#include "base/buffer.h"
#include "format/codec/input_stream.h"

/* Fails, with the format's name, if `start` is not how text starts. It holds the first bytes that
 * the stream gave: all of them, or at least 4 KiB. */
bool foreign_refuse(const InputStream *in, const Buffer *start, Error *err);
