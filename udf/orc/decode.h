/* decode.h - reads the run-length encodings of bytes, booleans and integers. */
#pragma once

#include "stream.h"

/* A stream and the run in hand. It is read in one of the three ways throughout. */
typedef struct Decoder {
    Stream stream;
    bool is_signed;
    bool v2;
    unsigned byte; /* For booleans: the byte in hand, and how many of its bits are unread. */
    unsigned bits;
    unsigned next;
    unsigned count;
    uint64_t *run; /* Room for LONGEST_RUN. */
} Decoder;

/* Each leaves at least one value in the run, even after a failure. */
void decode_byte_run(Decoder *decoder);
void decode_integer_run(Decoder *decoder);

static inline unsigned decode_byte(Decoder *decoder)
{
    if (decoder->next == decoder->count)
        decode_byte_run(decoder);
    return (unsigned)decoder->run[decoder->next++];
}

static inline bool decode_boolean(Decoder *decoder)
{
    if (!decoder->bits) {
        decoder->byte = decode_byte(decoder);
        decoder->bits = 8;
    }
    return decoder->byte >> --decoder->bits & 1;
}

static inline uint64_t decode_integer(Decoder *decoder)
{
    if (decoder->next == decoder->count)
        decode_integer_run(decoder);
    return decoder->run[decoder->next++];
}
