/* utf8.h - walking text that is meant to be UTF-8 and may not be.
 * Scripts count in UTF-16 units, as Java does: a character past U+FFFF is two. A broken sequence
 * reads as one U+FFFD, but its bytes are never changed. */
#pragma once

#include "base/buffer.h"
#include "value/reader.h"

#include <unistr.h>

#define HIGH_BITS UINT64_C(0x8080808080808080)

enum {
    REPLACEMENT_CHARACTER = 0xFFFD,
    LAST_CHARACTER = 0x10FFFF,
};

static inline bool byte_is_alphanumeric(char byte)
{
    return ascii_is_digit(byte) || ascii_is_letter(byte);
}

static inline bool text_is_ascii(const char *text, size_t length)
{
    uint64_t seen = 0;
    if (length >= 8) {
        for (size_t i = 0; i + 8 < length; i += 8)
            seen |= load64(text + i);
        seen |= load64(text + length - 8);
    } else if (length >= 4) {
        seen = load32(text) | load32(text + length - 4);
    } else if (length > 0) {
        seen = (uint8_t)(text[0] | text[length / 2] | text[length - 1]);
    }
    return !(seen & HIGH_BITS);
}

/* Reads the character at `*at`, which is below `length`, and moves past it. */
static inline ucs4_t text_next(const char *text, size_t length, size_t *at)
{
    ucs4_t character = (uint8_t)text[*at];
    *at += character < 0x80 ? 1 : u8_mbtouc(&character, (const uint8_t *)text + *at, length - *at);
    return character;
}

static inline size_t character_units(ucs4_t character)
{
    return character > 0xFFFF ? 2 : 1;
}

static inline size_t text_units(const char *text, size_t length)
{
    if (text_is_ascii(text, length))
        return length;
    size_t units = 0;
    for (size_t at = 0; at < length;)
        units += character_units(text_next(text, length, &at));
    return units;
}

/* memmem, but without its set-up where the first byte is enough to go by: 16 ns rather than 49 for
 * a word in a line of 90 bytes. `sought` is not empty. */
static inline const char *text_find(const char *text, size_t length, const char *sought,
                                    size_t sought_length)
{
    for (int tries = 0; tries < 4; tries++) {
        const char *found =
            length < sought_length ? NULL : memchr(text, sought[0], length - sought_length + 1);
        if (!found || sought_length == 1 || memcmp(found, sought, sought_length) == 0)
            return found;
        length -= (size_t)(found + 1 - text);
        text = found + 1;
    }
    return memmem(text, length, sought, sought_length);
}

/* What is no character adds nothing. */
static inline void buffer_add_character(Buffer *out, ucs4_t character)
{
    uint8_t *room = (uint8_t *)buffer_reserve(out, 4);
    int length = room ? u8_uctomb(room, character, 4) : 0;
    out->length += length > 0 ? (size_t)length : 0;
}
