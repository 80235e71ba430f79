/* decimals.h - big numbers as binary formats keep them: an unscaled integer and a scale.
 * Bytes are two's complement, most significant first. Values come from tr_alloc, so they are null
 * if the call has failed. */
#pragma once

#include <trotter/udf.h>

__extension__ typedef __int128 Unscaled;

enum {
    MOST_UNSCALED_DIGITS = 38 /* An Unscaled holds every number of this many. */
};

/* The bigdecimal unscaled / 10^scale. A number too large for a bigdecimal fails the call. */
TrValue decimal_from_unscaled(TrCall *call, Unscaled unscaled, int32_t scale);
TrValue decimal_from_bytes(TrCall *call, const void *bytes, size_t length, int32_t scale);
TrValue biginteger_from_unsigned(TrCall *call, uint64_t number);

/* The rest take a bigdecimal or a biginteger. They fail the call, naming the `column`, if it has
 * more than `precision` digits at this scale, or would lose a digit that is not 0. */
bool decimal_to_unscaled(TrCall *call, TrValue number, int32_t precision, int32_t scale,
                         const char *column, Unscaled *unscaled); /* At most 38 digits. */
/* A bytearray of as few bytes as will do. */
TrValue decimal_to_bytes(TrCall *call, TrValue number, int32_t precision, int32_t scale,
                         const char *column);
