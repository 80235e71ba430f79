#include "value/number/limbs.h"

_Static_assert(GMP_NUMB_BITS == 64, "DIGITS_IN_LIMB and LIMB_BASE are for 64 bits");

#define LIMB_BASE 10000000000000000000U

mp_size_t limbs_from_digits(mp_limb_t *limbs, const char *digits, size_t count)
{
    mp_size_t size = 1;
    limbs[0] = 0;
    for (size_t at = 0, stop = count % DIGITS_IN_LIMB; stop <= count; stop += DIGITS_IN_LIMB) {
        mp_limb_t group = 0;
        for (; at < stop; at++)
            group = 10 * group + (mp_limb_t)(digits[at] - '0');
        mp_limb_t carry = mpn_mul_1(limbs, limbs, size, LIMB_BASE);
        carry += mpn_add_1(limbs, limbs, size, group);
        if (carry)
            limbs[size++] = carry;
    }
    return size;
}

char *limbs_to_digits(char *end, mp_limb_t *limbs, mp_size_t size)
{
    for (;;) {
        while (size > 1 && limbs[size - 1] == 0)
            size--;
        if (size == 1)
            break;
        mp_limb_t group = mpn_divrem_1(limbs, 0, limbs, size, LIMB_BASE);
        for (int i = 0; i < DIGITS_IN_LIMB; i++, group /= 10)
            *--end = (char)('0' + group % 10);
    }
    mp_limb_t rest = limbs[0];
    do
        *--end = (char)('0' + rest % 10);
    while (rest /= 10);
    return end;
}
