/* csv_index.c - works on 64 bytes at a time, as masks with a bit for each. A running XOR of the
 * quotes marks what is inside them. A quote that would open where no field starts is dropped from
 * the mask, and the XOR is taken again. */
#include "csv_index.h"

#ifdef __x86_64__
#include <immintrin.h>
#define WIDE __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define HAS_WIDE (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#else
#define WIDE
#define HAS_WIDE false
#endif
#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    STRIDE = 64
};

typedef struct Masks {
    uint64_t quotes;
    uint64_t delimiters;
    uint64_t feeds;
    uint64_t returns;
    bool ascii;
} Masks;

typedef Masks Classify(const char *at, Dialect dialect);

/* The place in the text, and what each stride leaves to the next. */
typedef struct Walk {
    Dialect dialect;
    const char *text;
    size_t length;
    uint64_t inside;     /* All ones or none. */
    uint64_t after_stop; /* These four are the last byte's bit. */
    uint64_t after_close;
    uint64_t after_return;
    uint64_t after_escape;
    size_t lines;
    bool ascii;
    bool plain;
} Walk;

typedef struct Stops {
    uint64_t fields;
    uint64_t rows; /* Of a CRLF, the CR. */
} Stops;

static inline uint64_t mask_of(const char *at, char byte)
{
    uint64_t mask = 0;
    for (size_t i = 0; i < STRIDE; i += CSV_LANES)
        mask |= (uint64_t)csv_match(at + i, byte, byte, byte) << i;
    return mask;
}

static inline Masks classify(const char *at, Dialect dialect)
{
    unsigned char all = 0;
    for (size_t i = 0; i < STRIDE; i++)
        all |= (unsigned char)at[i];
    return (Masks){ mask_of(at, dialect.quote), mask_of(at, dialect.delimiter), mask_of(at, '\n'),
                    mask_of(at, '\r'), all < 0x80 };
}

#ifdef __x86_64__
WIDE static inline uint64_t wide_mask_of(__m256i low, __m256i high, char byte)
{
    __m256i wanted = _mm256_set1_epi8(byte);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, wanted)) |
           (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, wanted)) << 32;
}

WIDE static inline Masks classify_wide(const char *at, Dialect dialect)
{
    __m256i low = _mm256_loadu_si256((const void *)at);
    __m256i high = _mm256_loadu_si256((const void *)(at + 32));
    return (Masks){ wide_mask_of(low, high, dialect.quote),
                    wide_mask_of(low, high, dialect.delimiter), wide_mask_of(low, high, '\n'),
                    wide_mask_of(low, high, '\r'),
                    !_mm256_movemask_epi8(_mm256_or_si256(low, high)) };
}
#else
#define classify_wide classify
#endif

ALWAYS_INLINE uint64_t running_xor(uint64_t bits)
{
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

/* The bytes that follow an escape. */
ALWAYS_INLINE uint64_t find_escaped(Walk *walk, const char *at)
{
    uint64_t escaped = walk->after_escape;
    walk->after_escape = 0;
    for (uint64_t left = mask_of(at, walk->dialect.escape); (left &= ~escaped); left &= left - 1) {
        uint64_t bit = left & (0 - left);
        escaped |= bit << 1;
        walk->after_escape = bit >> 63;
    }
    return escaped;
}

static bool follows_padding(const char *text, size_t offset, char delimiter)
{
    const char *start = csv_padding_start(text, text + offset, delimiter);
    return start == text || start[-1] == delimiter || start[-1] == '\n' || start[-1] == '\r';
}

ALWAYS_INLINE Stops step(Walk *walk, size_t offset, Classify *classifier)
{
    const char *at = walk->text + offset;
    char tail[STRIDE];
    if (walk->length - offset < STRIDE) {
        memset(tail, walk->dialect.delimiter, STRIDE);
        at = memcpy(tail, at, walk->length - offset);
    }
    Masks masks = classifier(at, walk->dialect);
    uint64_t second_halves = masks.feeds & (masks.returns << 1 | walk->after_return);
    uint64_t breaks = (masks.feeds | masks.returns) & ~second_halves;
    walk->after_return = masks.returns >> 63;
    walk->lines += (size_t)__builtin_popcountll(breaks);
    walk->ascii &= masks.ascii;
    uint64_t meant = walk->dialect.escape ? ~find_escaped(walk, at) : UINT64_MAX;
    uint64_t quotes = masks.quotes & meant;
    uint64_t stops = (masks.delimiters | masks.feeds | masks.returns) & meant;
    uint64_t starts = stops << 1 | walk->after_stop;
    uint64_t inside;
    uint64_t after_closes;
    for (;;) {
        inside = running_xor(quotes) ^ walk->inside;
        after_closes = (quotes & ~inside) << 1 | walk->after_close;
        uint64_t strays = quotes & inside & ~(starts | after_closes);
        if (__builtin_expect(!strays, 1))
            break;
        walk->plain = false;
        size_t place = (size_t)__builtin_ctzll(strays);
        if (follows_padding(walk->text, offset + place, walk->dialect.delimiter))
            starts |= UINT64_C(1) << place;
        else
            quotes ^= UINT64_C(1) << place;
    }
    walk->plain &= !(after_closes & ~stops);
    walk->inside = 0 - (inside >> 63);
    walk->after_stop = stops >> 63;
    walk->after_close = (quotes & ~inside) >> 63;
    stops &= ~inside & ~second_halves;
    if (at == tail)
        stops &= (UINT64_C(1) << (walk->length - offset)) - 1;
    return (Stops){ stops, stops & breaks };
}

static inline Walk start_walk(Dialect dialect, const char *text, size_t length)
{
    return (
        Walk){ dialect, text, length, .after_stop = 1, .ascii = true, .plain = !dialect.escape };
}

static inline size_t next_row_start(const char *text, size_t length, size_t end)
{
    return end + 1 + (text[end] == '\r' && end + 1 < length && text[end + 1] == '\n');
}

ALWAYS_INLINE size_t whole_rows(Dialect dialect, const char *text, size_t length,
                                Classify *classifier)
{
    Walk walk = start_walk(dialect, text, length - (text[length - 1] == '\r'));
    size_t last_offset = 0;
    uint64_t last_rows = 0;
    for (size_t offset = 0; offset < walk.length; offset += STRIDE) {
        uint64_t rows = step(&walk, offset, classifier).rows;
        last_offset = rows ? offset : last_offset;
        last_rows = rows ? rows : last_rows;
    }
    if (!last_rows)
        return 0;
    return next_row_start(text, length, last_offset + 63 - (size_t)__builtin_clzll(last_rows));
}

WIDE static size_t whole_rows_wide(Dialect dialect, const char *text, size_t length)
{
    return whole_rows(dialect, text, length, classify_wide);
}

size_t csv_whole_rows(Dialect dialect, const char *text, size_t length)
{
    if (length == 0)
        return 0;
    return HAS_WIDE ? whole_rows_wide(dialect, text, length)
                    : whole_rows(dialect, text, length, classify);
}

/* Room for what one stride may add, and for a last row with no end. */
ALWAYS_INLINE bool make_room(TrCall *call, CsvIndex *index, size_t ends, size_t rows)
{
    ends += 2 * (size_t)STRIDE;
    rows += 2 * (size_t)STRIDE;
    return (ends <= index->end_capacity && rows <= index->row_capacity) ||
           (table_reserve(call, &index->ends, &index->end_capacity, ends, sizeof *index->ends) &&
            table_reserve(call, &index->rows, &index->row_capacity, rows, sizeof *index->rows));
}

ALWAYS_INLINE bool build(TrCall *call, CsvIndex *index, size_t length, Classify *classifier)
{
    Walk walk = start_walk(index->dialect, index->text, length);
    size_t ends = 0;
    size_t rows = 0;
    if (!make_room(call, index, 0, 0))
        return false;
    index->rows[0] = (CsvRow){ 0 };
    for (size_t offset = 0; offset < length; offset += STRIDE) {
        if (!make_room(call, index, ends, rows))
            return false;
        Stops stops = step(&walk, offset, classifier);
        for (uint64_t left = stops.rows; left; left &= left - 1) {
            size_t end = offset + (size_t)__builtin_ctzll(left);
            size_t fields = (size_t)__builtin_popcountll(stops.fields & (left ^ (left - 1)));
            index->rows[++rows] = (CsvRow){ (uint32_t)next_row_start(walk.text, length, end),
                                            (uint32_t)(ends + fields) };
        }
        /* Eight at a time, as a branch on their number would often be mispredicted. */
        uint32_t *out = index->ends + ends;
        ends += (size_t)__builtin_popcountll(stops.fields);
        for (uint64_t left = stops.fields; left; out += 8) {
#pragma GCC unroll 8
            for (size_t i = 0; i < 8; i++, left &= left - 1)
                out[i] = (uint32_t)offset + (uint32_t)(left ? __builtin_ctzll(left) : 64);
        }
    }
    if (index->rows[rows].start < length) {
        index->ends[ends++] = (uint32_t)length;
        index->rows[++rows] = (CsvRow){ (uint32_t)length, (uint32_t)ends };
    }
    index->count = rows;
    index->lines = walk.lines;
    index->ascii = walk.ascii;
    index->plain = walk.plain && !walk.inside;
    index->unclosed = walk.inside;
    return true;
}

WIDE static bool build_wide(TrCall *call, CsvIndex *index, size_t length)
{
    return build(call, index, length, classify_wide);
}

bool csv_index(TrCall *call, CsvIndex *index, Dialect dialect, const char *text, size_t length)
{
    index->dialect = dialect;
    index->text = text;
    index->count = 0;
    return HAS_WIDE ? build_wide(call, index, length) : build(call, index, length, classify);
}

void csv_index_free(CsvIndex *index)
{
    free(index->rows);
    free(index->ends);
}

/* ---- Fields ---- */

bool csv_is_slice(Dialect dialect, TrValue field)
{
    const char *at = field.as.text;
    const char *end = at + field.length;
    if (dialect.escape && csv_find_byte(at, end, dialect.escape) < end)
        return false;
    if (at < end && *at == dialect.quote)
        return csv_find_byte(at + 1, end, dialect.quote) == end - 1;
    return at == end || *at != ' ' || csv_find_byte(at, end, dialect.quote) == end;
}

static bool can_be_escaped(Dialect dialect, char byte)
{
    return byte == dialect.quote || byte == dialect.escape || byte == dialect.delimiter ||
           byte == '\n' || byte == '\r';
}

/* Spaces around the quotes are padding. Other text after the closing quote is kept. */
TrValue csv_unquote(Dialect dialect, TrValue field, char *room)
{
    const char *end = field.as.text + field.length;
    const char *at = field.as.text;
    while (at < end && *at == ' ')
        at++;
    bool inside = at < end && *at == dialect.quote;
    char *out = room;
    for (at = inside ? at + 1 : field.as.text; at < end; at++) {
        bool has_next = at + 1 < end;
        if (dialect.escape && *at == dialect.escape && has_next && can_be_escaped(dialect, at[1])) {
            *out++ = *++at;
        } else if (!inside || *at != dialect.quote) {
            *out++ = *at;
        } else if (has_next && at[1] == dialect.quote) {
            *out++ = *++at;
        } else {
            inside = false;
            end = csv_padding_start(at + 1, end, dialect.delimiter);
        }
    }
    return text_between(room, out);
}
