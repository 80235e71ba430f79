#include "function/big_bytes.h"

#include "value/number/bignum.h"
#include "value/number/limbs.h"

Value biginteger_from_bytes(TrCall *call, const void *bytes, size_t length)
{
    if (length == 0 || length > MOST_BIG_DIGITS)
        return tr_null();
    mp_size_t size = (mp_size_t)(length / sizeof(mp_limb_t) + 1);
    size_t room = (size_t)size * sizeof(mp_limb_t);
    mp_limb_t *limbs = tr_alloc(call, room + sizeof(mp_limb_t));
    char *text = tr_alloc(call, 3 * room);
    if (!limbs || !text)
        return tr_null();
    const char *given = bytes;
    bool negative = given[0] & 0x80;
    memset(limbs, negative ? 0xFF : 0, room);
    for (size_t i = 0; i < length; i++)
        ((char *)limbs)[i] = given[length - 1 - i];
    if (negative)
        mpn_neg(limbs, limbs, size);
    char *end = text + 3 * room;
    char *sign = limbs_to_digits(end, limbs, size) - 1;
    *sign = negative ? '-' : '+';
    return tr_cast(call, value_text(sign, (size_t)(end - sign)), TR_BIGINTEGER);
}

Value biginteger_to_bytes(TrCall *call, Value number)
{
    if (number.type != TR_BIGINTEGER)
        return tr_null();
    bool negative = number.as.text[0] == '-';
    size_t count = number.length - negative;
    size_t room = count / 2 + 4 * sizeof(mp_limb_t);
    mp_limb_t *limbs = tr_alloc(call, room);
    char *bytes = tr_alloc(call, room);
    if (!limbs || !bytes)
        return tr_null();
    mp_size_t size = limbs_from_digits(limbs, number.as.text + negative, count);
    limbs[size++] = 0;
    if (negative)
        mpn_neg(limbs, limbs, size);
    const signed char *reversed = (const signed char *)limbs;
    size_t length = (size_t)size * sizeof(mp_limb_t);
    while (length > 1 && reversed[length - 1] == (reversed[length - 2] < 0 ? -1 : 0))
        length--;
    for (size_t i = 0; i < length; i++)
        bytes[i] = (char)reversed[length - 1 - i];
    return value_bytes(TR_BYTEARRAY, bytes, length);
}
