/* reader.h - a place in a text, for the small parsers of numbers, dates, zones and nested values.
 * Letters and digits are ASCII's, whatever the locale. What fails to match consumes nothing. */
#pragma once

#include "base/bytes.h"

#include <stdbool.h>

typedef struct Reader {
    const char *at;
    const char *end;
} Reader;

static inline bool ascii_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool ascii_is_letter(char c)
{
    return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
}

/* Java's trim takes control characters as well as spaces. */
static inline bool ascii_is_blank(char c)
{
    return (unsigned char)c <= ' ';
}

static inline Reader reader_of(const char *text, size_t length)
{
    return (Reader){ text, length ? text + length : text };
}

static inline size_t reader_left(const Reader *in)
{
    return (size_t)(in->end - in->at);
}

static inline bool reader_done(const Reader *in)
{
    return in->at == in->end;
}

/* NUL at the end. */
static inline char reader_peek(const Reader *in)
{
    return (char)(reader_done(in) ? '\0' : *in->at);
}

static inline void reader_skip_blanks(Reader *in)
{
    while (!reader_done(in) && ascii_is_blank(*in->at))
        in->at++;
}

static inline Reader reader_trimmed(const char *text, size_t length)
{
    Reader in = reader_of(text, length);
    reader_skip_blanks(&in);
    while (!reader_done(&in) && ascii_is_blank(in.end[-1]))
        in.end--;
    return in;
}

/* These three take letters in either case. */
static inline bool reader_take(Reader *in, char c)
{
    if (reader_done(in) || ascii_lower(*in->at) != ascii_lower(c))
        return false;
    in->at++;
    return true;
}

static inline bool reader_take_bytes(Reader *in, const char *bytes, size_t length)
{
    Reader ahead = *in;
    for (size_t i = 0; i < length; i++) {
        if (!reader_take(&ahead, bytes[i]))
            return false;
    }
    *in = ahead;
    return true;
}

static inline bool reader_take_word(Reader *in, const char *word)
{
    return reader_take_bytes(in, word, strlen(word));
}

/* Whether all that is left is this word, in either case. */
static inline bool reader_spells(Reader in, const char *word)
{
    return reader_take_word(&in, word) && reader_done(&in);
}

/* Takes a sign if there is one, and returns 1 or -1. */
static inline int reader_take_sign(Reader *in)
{
    return reader_take(in, '+') || !reader_take(in, '-') ? 1 : -1;
}

#define READER_NUMBER_CAP ((int64_t)1e17)

/* Takes up to `most` digits and returns how many. The number stops growing at the cap. */
static inline size_t reader_take_digits(Reader *in, size_t most, int64_t *number)
{
    size_t count = 0;
    int64_t sum = 0;
    for (; count < most && ascii_is_digit(reader_peek(in)); count++) {
        sum = 10 * sum + (*in->at++ - '0');
        sum = sum < READER_NUMBER_CAP ? sum : READER_NUMBER_CAP;
    }
    *number = sum;
    return count;
}

/* The same with a sign before the digits, if there is one. */
static inline bool reader_take_signed(Reader *in, size_t most, int64_t *number)
{
    Reader ahead = *in;
    int sign = reader_take_sign(&ahead);
    if (!reader_take_digits(&ahead, most, number))
        return false;
    *number *= sign;
    *in = ahead;
    return true;
}

/* Takes up to `most` digits that follow a point, as that share of `whole`, rounded down.
 * `whole` is at most a thousand million. */
static inline bool reader_take_fraction(Reader *in, size_t most, int64_t whole, int64_t *share)
{
    int64_t ignored;
    size_t count = reader_take_digits(in, size_min(most, 9), share);
    reader_take_digits(in, most - count, &ignored);
    *share *= whole;
    for (size_t i = 0; i < count; i++)
        *share /= 10;
    return count > 0;
}
