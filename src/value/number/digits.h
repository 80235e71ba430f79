/* digits.h - printing whole numbers, in line for the loops that write rows. */
#pragma once

#include "base/bytes.h"

#define EIGHT_DIGITS 100000000

extern const char four_digits[10000][4];

/* The text of a number below EIGHT_DIGITS, with its leading zeros. */
static inline uint64_t eight_digits(uint32_t number)
{
    return load32(four_digits[number / 10000]) | (uint64_t)load32(four_digits[number % 10000])
                                                     << 32;
}

static inline char *put_eight_digits(char *out, uint32_t number)
{
    store64(out, eight_digits(number));
    return out + 8;
}

static inline char *put_up_to_eight_digits(char *out, uint32_t number)
{
    uint64_t text = eight_digits(number);
    unsigned zeros = (unsigned)__builtin_ctzll((text ^ EVERY_BYTE('0')) | UINT64_C(1) << 56) / 8;
    store64(out, text >> 8 * zeros);
    return out + 8 - zeros;
}

/* Returns the end of the text. It may scribble on NUMBER_ROOM bytes. */
ALWAYS_INLINE char *put_whole(char *out, int64_t number)
{
    uint64_t magnitude = (uint64_t)number;
    if (magnitude < EIGHT_DIGITS)
        return put_up_to_eight_digits(out, (uint32_t)magnitude);
    if (number < 0) {
        *out++ = '-';
        magnitude = -magnitude;
    }
    uint64_t high = magnitude / EIGHT_DIGITS;
    if (high == 0)
        return put_up_to_eight_digits(out, (uint32_t)magnitude);
    if (high < EIGHT_DIGITS) {
        out = put_up_to_eight_digits(out, (uint32_t)high);
    } else {
        out = put_up_to_eight_digits(out, (uint32_t)(high / EIGHT_DIGITS));
        out = put_eight_digits(out, high % EIGHT_DIGITS);
    }
    return put_eight_digits(out, magnitude % EIGHT_DIGITS);
}
