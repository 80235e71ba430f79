/* csv_index.c - works on 64 bytes at a time, as masks with a bit for each. A running XOR of the
 * quotes marks what is inside them. A quote that would open where no field starts is dropped from
 * the mask, and the XOR is taken again. */
#include "csv_index.h"

#ifdef __x86_64__
#include <immintrin.h>
#define WIDE __attribute__((target("avx2,bmi,bmi2,popcnt,pclmul")))
#define HAS_WIDE                                                                                   \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&                           \
     __builtin_cpu_supports("pclmul"))
#else
#define WIDE
#define HAS_WIDE false
#endif
#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    STRIDE = 64,
    TAIL = 4 << 10, /* Where the search for the last row end tries to start. */
};

typedef struct Masks {
    uint64_t quotes;
    uint64_t delimiters;
    uint64_t feeds;
    uint64_t returns;
    uint64_t high;   /* Nonzero if a byte is not ASCII. */
    uint64_t parity; /* The running XOR of the quotes. */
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
    uint64_t high;
    uint64_t returns;  /* Nonzero once there has been a CR, */
    uint64_t rewrites; /* or a field that is no slice. */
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

ALWAYS_INLINE uint64_t running_xor(uint64_t bits)
{
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

static inline Masks classify(const char *at, Dialect dialect)
{
    unsigned char all = 0;
    for (size_t i = 0; i < STRIDE; i++)
        all |= (unsigned char)at[i];
    uint64_t quotes = mask_of(at, dialect.quote);
    return (Masks){ quotes,
                    mask_of(at, dialect.delimiter),
                    mask_of(at, '\n'),
                    mask_of(at, '\r'),
                    all & 0x80U,
                    running_xor(quotes) };
}

#ifdef __x86_64__
WIDE static inline uint64_t wide_mask_of(__m256i low, __m256i high, char byte)
{
    __m256i wanted = _mm256_set1_epi8(byte);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, wanted)) |
           (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, wanted)) << 32;
}

WIDE static inline uint64_t wide_running_xor(uint64_t bits)
{
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
}

WIDE static inline Masks classify_wide(const char *at, Dialect dialect)
{
    __m256i low = _mm256_loadu_si256((const void *)at);
    __m256i high = _mm256_loadu_si256((const void *)(at + 32));
    uint64_t quotes = wide_mask_of(low, high, dialect.quote);
    return (Masks){ quotes,
                    wide_mask_of(low, high, dialect.delimiter),
                    wide_mask_of(low, high, '\n'),
                    wide_mask_of(low, high, '\r'),
                    (uint32_t)_mm256_movemask_epi8(_mm256_or_si256(low, high)),
                    wide_running_xor(quotes) };
}
#else
#define classify_wide classify
#endif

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
    if (__builtin_expect(walk->length - offset < STRIDE, 0)) {
        memset(tail, walk->dialect.delimiter, STRIDE);
        at = memcpy(tail, at, walk->length - offset);
    }
    Masks masks = classifier(at, walk->dialect);
    uint64_t second_halves = masks.feeds & (masks.returns << 1 | walk->after_return);
    uint64_t breaks = (masks.feeds | masks.returns) & ~second_halves;
    walk->after_return = masks.returns >> 63;
    walk->lines += (size_t)__builtin_popcountll(breaks);
    walk->high |= masks.high;
    walk->returns |= masks.returns;
    uint64_t quotes = masks.quotes;
    uint64_t stops = masks.delimiters | masks.feeds | masks.returns;
    if (__builtin_expect(walk->dialect.escape, 0)) {
        uint64_t escaped = find_escaped(walk, at);
        stops &= ~escaped;
        masks.parity = running_xor(quotes &= ~escaped);
    }
    uint64_t starts = stops << 1 | walk->after_stop;
    uint64_t inside;
    uint64_t after_closes;
    for (;;) {
        inside = masks.parity ^ walk->inside;
        after_closes = (quotes & ~inside) << 1 | walk->after_close;
        uint64_t strays = quotes & inside & ~(starts | after_closes);
        if (__builtin_expect(!strays, 1))
            break;
        walk->rewrites = 1;
        size_t place = (size_t)__builtin_ctzll(strays);
        if (follows_padding(walk->text, offset + place, walk->dialect.delimiter))
            starts |= UINT64_C(1) << place;
        else
            masks.parity = running_xor(quotes ^= UINT64_C(1) << place);
    }
    walk->rewrites |= after_closes & ~stops;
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
    return (Walk){ dialect, text, length, .after_stop = 1, .rewrites = dialect.escape != 0 };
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

static size_t walk_whole_rows(Dialect dialect, const char *text, size_t length)
{
    if (length == 0)
        return 0;
    return HAS_WIDE ? whole_rows_wide(dialect, text, length)
                    : whole_rows(dialect, text, length, classify);
}

static bool is_stop(Dialect dialect, char byte)
{
    return byte == dialect.delimiter || byte == '\n' || byte == '\r';
}

/* A place near the end that is surely outside quotes, or 0. A quote between ordinary text and the
 * end of a field either closes the field or is text, whatever came before it. */
static size_t find_outside(Dialect dialect, const char *text, size_t length)
{
    const char *end = text + length - 1;
    for (const char *at = end - TAIL; (at = csv_find_byte(at, end, dialect.quote)) < end; at++) {
        if (is_stop(dialect, at[1]) && !is_stop(dialect, at[-1]) && at[-1] != ' ' &&
            at[-1] != dialect.quote)
            return (size_t)(at + 1 - text);
    }
    return 0;
}

size_t csv_whole_rows(Dialect dialect, const char *text, size_t length)
{
    size_t from =
        length > 2 * (size_t)TAIL && !dialect.escape ? find_outside(dialect, text, length) : 0;
    size_t rest = from ? walk_whole_rows(dialect, text + from, length - from) : 0;
    return rest ? from + rest : walk_whole_rows(dialect, text, length);
}

/* Room for what TAIL bytes may add, and for a last row with no end. */
static bool make_room(TrCall *call, CsvIndex *index, size_t ends, size_t rows)
{
    size_t more = (size_t)TAIL + STRIDE;
    return table_reserve(call, &index->ends, &index->end_capacity, ends + more, sizeof(uint32_t)) &&
           table_reserve(call, &index->rows, &index->row_capacity, rows + more, sizeof(CsvRow));
}

/* Any number will do if there are no bits. */
typedef uint32_t Lowest(uint64_t bits);

static inline uint32_t lowest_place(uint64_t bits)
{
    return (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
}

/* Both write more than they count, as a branch on the count would often be mispredicted. */
ALWAYS_INLINE size_t add_rows(CsvRow *out, Stops stops, uint32_t offset, size_t ends,
                              Lowest *lowest)
{
    uint64_t left = stops.rows;
    do {
        size_t fields = (size_t)__builtin_popcountll(stops.fields & (left ^ (left - 1)));
        *out++ = (CsvRow){ offset + lowest(left) + 1, (uint32_t)(ends + fields) };
    } while ((left &= left - 1));
    return (size_t)__builtin_popcountll(stops.rows);
}

/* `out` is volatile because packing the eight into a vector, as gcc would, is slower. */
ALWAYS_INLINE size_t add_ends(volatile uint32_t *out, uint64_t fields, uint32_t offset,
                              Lowest *lowest)
{
    uint64_t left = fields;
    do {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++, left &= left - 1)
            *out++ = offset + lowest(left);
    } while (left);
    return (size_t)__builtin_popcountll(fields);
}

/* How much of the text is indexed. */
typedef struct Progress {
    size_t offset;
    size_t ends;
    size_t rows;
} Progress;

#ifdef __x86_64__
WIDE static inline uint32_t lowest_wide(uint64_t bits)
{
    return (uint32_t)_tzcnt_u64(bits);
}

/* Takes the whole strides up to `stop`, unless they have a CR or a field that is no slice. Leaving
 * those to `step` saves a third of the time on the files that have neither. */
WIDE static inline void take_plain_run(CsvIndex *index, Walk *walk, Progress *progress, size_t stop)
{
    const Dialect dialect = walk->dialect;
    const char *text = walk->text + progress->offset;
    Stops found[TAIL / STRIDE];
    size_t count = (stop - progress->offset) / STRIDE;
    uint64_t inside = walk->inside;
    uint64_t stops = walk->after_stop << 63;
    uint64_t closes = walk->after_close << 63;
    uint64_t faults = 0;
    size_t lines = 0;
    __m256i returns = _mm256_setzero_si256();
    __m256i all = returns;
    for (size_t i = 0; i < count; i++, text += STRIDE) {
        __m256i low = _mm256_loadu_si256((const void *)text);
        __m256i high = _mm256_loadu_si256((const void *)(text + 32));
        all |= low | high;
        returns |= _mm256_cmpeq_epi8(low, _mm256_set1_epi8('\r')) |
                   _mm256_cmpeq_epi8(high, _mm256_set1_epi8('\r'));
        uint64_t quotes = wide_mask_of(low, high, dialect.quote);
        uint64_t feeds = wide_mask_of(low, high, '\n');
        uint64_t starts = stops >> 63;
        uint64_t after_closes = closes >> 63;
        stops = wide_mask_of(low, high, dialect.delimiter) | feeds;
        inside = wide_running_xor(quotes) ^ (0 - (inside >> 63));
        closes = quotes & ~inside;
        faults |=
            (quotes & inside & ~(stops << 1 | starts)) | ((closes << 1 | after_closes) & ~stops);
        lines += (size_t)__builtin_popcountll(feeds);
        found[i] = (Stops){ stops & ~inside, feeds & ~inside };
    }
    if (faults || _mm256_movemask_epi8(returns))
        return;
    /* In a loop of its own, a mispredicted branch does not wait for the masks. */
    Progress at = *progress;
    CsvRow *rows = index->rows + 1;
    uint32_t *ends = index->ends;
    for (size_t i = 0; i < count; i++, at.offset += STRIDE) {
        at.rows += add_rows(rows + at.rows, found[i], (uint32_t)at.offset, at.ends, lowest_wide);
        at.ends += add_ends(ends + at.ends, found[i].fields, (uint32_t)at.offset, lowest_wide);
    }
    *progress = at;
    walk->inside = 0 - (inside >> 63);
    walk->after_stop = stops >> 63;
    walk->after_close = closes >> 63;
    walk->lines += lines;
    walk->high |= (uint32_t)_mm256_movemask_epi8(all);
}
#else
#define lowest_wide lowest_place
#define take_plain_run(index, walk, progress, stop) (void)0
#endif

ALWAYS_INLINE bool build(TrCall *call, CsvIndex *index, size_t length, bool wide,
                         Classify *classifier, Lowest *lowest)
{
    Walk walk = start_walk(index->dialect, index->text, length);
    Progress at = { 0 };
    do {
        if (!make_room(call, index, at.ends, at.rows))
            return false;
        size_t stop = length - at.offset < TAIL ? length : at.offset + TAIL;
        if (wide && !(walk.returns | walk.rewrites))
            take_plain_run(index, &walk, &at, stop);
        for (; at.offset < stop; at.offset += STRIDE) {
            Stops stops = step(&walk, at.offset, classifier);
            at.rows +=
                add_rows(index->rows + at.rows + 1, stops, (uint32_t)at.offset, at.ends, lowest);
            at.ends += add_ends(index->ends + at.ends, stops.fields, (uint32_t)at.offset, lowest);
        }
    } while (at.offset < length);
    size_t ends = at.ends;
    size_t rows = at.rows;
    index->rows[0] = (CsvRow){ 0 };
    for (CsvRow *row = index->rows + 1; walk.returns && row <= index->rows + rows; row++)
        row->start = (uint32_t)next_row_start(walk.text, length, row->start - 1);
    if (index->rows[rows].start < length) {
        index->ends[ends++] = (uint32_t)length;
        index->rows[++rows] = (CsvRow){ (uint32_t)length, (uint32_t)ends };
    }
    index->count = rows;
    index->lines = walk.lines;
    index->ascii = !walk.high;
    index->plain = !walk.rewrites && !walk.inside;
    index->unclosed = walk.inside;
    return true;
}

WIDE static bool build_wide(TrCall *call, CsvIndex *index, size_t length)
{
    return build(call, index, length, true, classify_wide, lowest_wide);
}

bool csv_index(TrCall *call, CsvIndex *index, Dialect dialect, const char *text, size_t length)
{
    index->dialect = dialect;
    index->text = text;
    index->count = 0;
    return HAS_WIDE ? build_wide(call, index, length)
                    : build(call, index, length, false, classify, lowest_place);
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
        bool is_quote = inside && *at == dialect.quote;
        bool is_escape = dialect.escape && *at == dialect.escape;
        if (has_next &&
            (is_quote ? at[1] == dialect.quote : is_escape && can_be_escaped(dialect, at[1]))) {
            *out++ = *++at;
        } else if (!is_quote) {
            *out++ = *at;
        } else {
            inside = false;
            end = csv_padding_start(at + 1, end, dialect.delimiter);
        }
    }
    return text_between(room, out);
}
