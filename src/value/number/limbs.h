/* limbs.h - natural numbers as GMP's limbs, least significant first, in the caller's memory.
 *
 * GMP ends the process when an allocation of its own fails, and its fast methods for long numbers
 * allocate. So we call only the functions that never do. They take quadratic time, which the limit
 * on a number's digits keeps short. */
#pragma once

#include <gmp.h>

enum {
    DIGITS_IN_LIMB = 19 /* A limb holds any number of so many digits, and none of two more. */
};

/* `limbs` has room for count / DIGITS_IN_LIMB + 1. Returns those used, which is at least 1. */
mp_size_t limbs_from_digits(mp_limb_t *limbs, const char *digits, size_t count);

/* Writes at most size * (DIGITS_IN_LIMB + 1) + 1 digits, the last just before `end`, and returns
 * the first. Spoils the limbs. */
char *limbs_to_digits(char *end, mp_limb_t *limbs, mp_size_t size);
