/* number_quick.h - reading the plain numbers that fill most files, eight digits at a time.
 * A false result only means "not plain": number.h has the last word. A true one is exact. */
#pragma once

#include "base/bytes.h"

#include <stdbool.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* From 1 to 8 characters as the high bytes of a word, each digit as its value. */
static inline uint64_t digit_word(const char *text, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)text;
    uint64_t word;
    if (length >= 4) {
        word = load32(bytes) | (uint64_t)load32(bytes + length - 4) << 8 * (length - 4);
    } else {
        word = bytes[0] | (uint64_t)bytes[length / 2] << 8 * (length / 2) |
               (uint64_t)bytes[length - 1] << 8 * (length - 1);
    }
    return (word ^ EVERY_BYTE('0')) << 8 * (8 - length);
}

/* The top bit of each byte that is no digit, and perhaps of bytes after it. */
static inline uint64_t digit_word_strays(uint64_t word)
{
    return (word | (word + EVERY_BYTE(0x80 - 10))) & EVERY_BYTE(0x80);
}

/* Joins neighbouring digits, then pairs, then fours. */
static inline uint64_t digit_word_value(uint64_t word)
{
    word = (word * (1 + (10 << 8)) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return word * (1 + (UINT64_C(10000) << 32)) >> 32;
}

/* A plain decimal is `digits` over ten to the power of `places`. */
typedef struct PlainDecimal {
    uint64_t digits;
    size_t places;
} PlainDecimal;

enum {
    PLAIN_LENGTH = 16 /* The most characters after the sign. */
};

ALWAYS_INLINE bool plain_whole(const char *text, size_t length, PlainDecimal *decimal)
{
    uint64_t word = digit_word(text, size_min(length, 8));
    uint64_t strays = digit_word_strays(word);
    *decimal = (PlainDecimal){ digit_word_value(word), 0 };
    if (length > 8) {
        static const uint32_t tens[] = { 1,      10,      100,      1000,     10000,
                                         100000, 1000000, 10000000, 100000000 };
        word = digit_word(text + 8, length - 8);
        strays |= digit_word_strays(word);
        decimal->digits = decimal->digits * tens[length - 8] + digit_word_value(word);
    }
    return !strays;
}

static inline bool plain_short_decimal(const char *text, size_t length, PlainDecimal *decimal)
{
    uint64_t word = digit_word(text, length);
    uint64_t strays = digit_word_strays(word);
    decimal->places = 0;
    if (strays) {
        unsigned point = (unsigned)__builtin_ctzll(strays) - 7;
        if (strays & (strays - 1) || (uint8_t)(word >> point) != ('.' ^ '0') || length == 1)
            return false;
        uint64_t before = (UINT64_C(1) << point) - 1;
        word = (word & before) << 8 | (word & ~before << 8);
        decimal->places = 7 - point / 8;
    }
    decimal->digits = digit_word_value(word);
    return true;
}

static inline bool plain_long_decimal(const char *text, size_t length, PlainDecimal *decimal)
{
    size_t point = length;
    decimal->digits = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned digit = (unsigned char)text[i] - (unsigned)'0';
        if (digit <= 9)
            decimal->digits = 10 * decimal->digits + digit;
        else if (text[i] == '.' && point == length)
            point = i;
        else
            return false;
    }
    decimal->places = point == length ? 0 : length - 1 - point;
    return true;
}

#ifdef __SSE2__

static inline __m128i last_lanes(size_t count)
{
    static const int64_t halves[] = { 0, 0, -1, -1 };
    return _mm_loadu_si128((const __m128i *)((const char *)halves + count));
}

/* The same steps on all the digits at once, with no branch on their number. */
ALWAYS_INLINE bool plain_in_lanes(const char *text, size_t length, bool whole,
                                  PlainDecimal *decimal)
{
    const char *window = text + length - PLAIN_LENGTH;
    __m128i lanes =
        (_mm_loadu_si128((const __m128i *)window) ^ _mm_set1_epi8('0')) & last_lanes(length);
    unsigned strays = (unsigned)_mm_movemask_epi8(_mm_adds_epu8(lanes, _mm_set1_epi8(0x80 - 10)));
    decimal->places = 0;
    if (strays) {
        unsigned point = (unsigned)__builtin_ctz(strays);
        if (whole || strays & (strays - 1) || window[point] != '.' || length == 1)
            return false;
        decimal->places = PLAIN_LENGTH - 1 - point;
        __m128i after = last_lanes(decimal->places);
        lanes = (lanes & after) | (_mm_slli_si128(lanes, 1) & ~after);
    }
    lanes = _mm_srli_epi16(_mm_mullo_epi16(lanes, _mm_set1_epi16(1 + (10 << 8))), 8);
    lanes = _mm_madd_epi16(lanes, _mm_set1_epi32(100 + (1 << 16)));
    lanes = _mm_madd_epi16(_mm_packs_epi32(lanes, lanes), _mm_set1_epi32(10000 + (1 << 16)));
    uint64_t eights = (uint64_t)lanes[0];
    decimal->digits = (eights & UINT32_MAX) * 100000000 + (eights >> 32);
    return true;
}

#endif

/* `padded` says that the PLAIN_LENGTH bytes up to the text's end can be read. */
ALWAYS_INLINE bool plain_read(const char *text, size_t length, bool padded, bool whole,
                              PlainDecimal *decimal)
{
    if (length - 1 >= PLAIN_LENGTH)
        return false;
#ifdef __SSE2__
    if (padded)
        return plain_in_lanes(text, length, whole, decimal);
#endif
    (void)padded;
    return whole         ? plain_whole(text, length, decimal)
           : length <= 8 ? plain_short_decimal(text, length, decimal)
                         : plain_long_decimal(text, length, decimal);
}

/* Digits, and perhaps a minus. */
ALWAYS_INLINE bool number_quick_long(const char *text, size_t length, bool padded, int64_t *number)
{
    bool negative = length > 0 && text[0] == '-';
    PlainDecimal decimal;
    if (!plain_read(text + negative, length - negative, padded, true, &decimal))
        return false;
    *number = negative ? -(int64_t)decimal.digits : (int64_t)decimal.digits;
    return true;
}

/* Digits with perhaps a minus and a point. Where the digits and the power of ten are both exact in
 * the type, one division rounds correctly (Clinger, 1990). `single` asks for a float. */
ALWAYS_INLINE bool number_quick_real(const char *text, size_t length, bool padded, bool single,
                                     double *number)
{
    static const double tens[PLAIN_LENGTH] = { 1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                               1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15 };
    bool negative = length > 0 && text[0] == '-';
    PlainDecimal decimal;
    if (!plain_read(text + negative, length - negative, padded, false, &decimal))
        return false;
    if (single ? decimal.digits > 1 << 24 || decimal.places > 10
               : decimal.digits > UINT64_C(1) << 53)
        return false;
    int64_t digits = (int64_t)decimal.digits;
    double magnitude = single ? (float)digits / (float)tens[decimal.places]
                              : (double)digits / tens[decimal.places];
    *number = negative ? -magnitude : magnitude;
    return true;
}
