/* csv.h - what every CSV format agrees on: where a quote opens a field, where it closes, and which
 * text a spreadsheet would run. The searches may look up to 16 bytes past `end`. */
#pragma once

#include <trotter/udf.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    CSV_LANES = 16
};

/* Bit i is set where at[i] is one of three bytes. */
static inline uint32_t csv_match(const char *at, char a, char b, char c)
{
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    __m128i hits = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(a)),
                                _mm_cmpeq_epi8(bytes, _mm_set1_epi8(b)));
    return (uint32_t)_mm_movemask_epi8(_mm_or_si128(hits, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c))));
#else
    uint32_t mask = 0;
    for (int i = 0; i < CSV_LANES; i++)
        mask |= (uint32_t)(at[i] == a || at[i] == b || at[i] == c) << i;
    return mask;
#endif
}

/* The first of three bytes, or `end`. */
static inline const char *csv_find(const char *at, const char *end, char a, char b, char c)
{
    for (; at < end; at += CSV_LANES) {
        uint32_t mask = csv_match(at, a, b, c);
        if (mask) {
            at += __builtin_ctz(mask);
            break;
        }
    }
    return at < end ? at : end;
}

static inline const char *csv_find_byte(const char *at, const char *end, char byte)
{
    return csv_find(at, end, byte, byte, byte);
}

/* Where the spaces before a quote start. The quote opens a field if the field starts there. */
static inline const char *csv_padding_start(const char *text, const char *quote, char delimiter)
{
    while (quote > text && quote[-1] == ' ' && delimiter != ' ')
        quote--;
    return quote;
}

/* From just after an opening quote, the quote that closes it, or `end`. Two quotes are text. */
static inline const char *csv_closing_quote(const char *at, const char *end, char quote)
{
    while ((at = csv_find_byte(at, end, quote)) + 1 < end && at[1] == quote)
        at += 2;
    return at;
}

/* ---- The formula guard ---- */

bool csv_is_formula(const char *start, const char *end); /* A spreadsheet would run the text. */
bool csv_looks_guarded(const char *at, const char *end); /* Loading takes its apostrophe off. */
bool csv_is_verbatim(TrCall *call);                      /* The script wants no guard. */
void csv_count_guard(TrCall *call, TrValue text);

/* Whether a storer must write an apostrophe before the text. */
static inline bool csv_needs_guard(TrValue text)
{
    if (text.length == 0 || text.as.text[0] > '@')
        return false;
    const char *end = text.as.text + text.length;
    return csv_is_formula(text.as.text, end) || csv_looks_guarded(text.as.text, end);
}

static inline TrValue csv_unguard(TrValue field)
{
    bool guarded = field.length > 0 && field.as.text[0] == '\'' &&
                   csv_looks_guarded(field.as.text, field.as.text + field.length);
    return guarded ? tr_slice(field, 1, field.length) : field;
}
