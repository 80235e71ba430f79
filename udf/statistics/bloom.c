/* bloom.c - BuildBloom and Bloom.
 * A filter is text, so that any storer keeps it whole:
 *
 *     bloom:BITS:HASHES:CELLS      each cell is '@' plus four of the bits
 */
#include "plugin.h"

#include <errno.h>
#include <math.h>

#ifndef __clang_analyzer__ /* It would report on the library's insides. */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#define MARK "bloom:"
#define MOST_BITS INT32_MAX

enum {
    MOST_HASHES = 1000,
    EMPTY_CELL = '@',
    HEADER_ROOM = 32,
};

typedef struct Filter {
    int64_t bits;
    int64_t hashes;
    const char *cells;
} Filter;

static bool is_in_range(const Filter *filter)
{
    return filter->bits > 0 && filter->bits <= MOST_BITS && filter->hashes > 0 &&
           filter->hashes <= MOST_HASHES;
}

static size_t cell_count(const Filter *filter)
{
    return (size_t)(filter->bits + 3) / 4;
}

static XXH128_hash_t hash_key(TrCall *call, const TrValue *fields, size_t count)
{
    TrValue key = count == 1 ? fields[0] : tr_tuple(call, fields, count);
    TrValue text = tr_cast(call, key, TR_CHARARRAY);
    return XXH3_128bits(text.as.text, text.type == TR_NULL ? 0 : text.length);
}

/* A fresh hash for each bit: deriving them by steps is weak in the small filters that scripts make.
 */
static uint64_t bit_of(const Filter *filter, XXH128_hash_t key, int64_t round)
{
    return XXH3_64bits_withSeed(&key, sizeof key, (uint64_t)round) % (uint64_t)filter->bits;
}

/* ---- BuildBloom ---- */

static double number_option(TrCall *call, size_t index)
{
    TrValue number = tr_cast(call, tr_string(call, call->options[index]), TR_DOUBLE);
    return number.type == TR_NULL ? NAN : number.as.real;
}

static int64_t whole_part(double number)
{
    return number >= 0 && number <= MOST_BITS ? (int64_t)number : -1;
}

static bool names_hash(const char *option)
{
    return strcasestr(option, "jenkins") || strcasestr(option, "murmur");
}

/* The manual's example has the form (bits, hashes, hash), so that is taken too. */
static Filter filter_from_options(TrCall *call)
{
    Filter filter = { 0 };
    size_t count = call->option_count;
    if (count == 3 && names_hash(call->options[0])) {
        double keys = number_option(call, 1);
        filter.bits = whole_part(ceil(-keys * log(number_option(call, 2)) / (M_LN2 * M_LN2)));
        filter.hashes = whole_part(ceil(M_LN2 * (double)filter.bits / keys));
    } else if ((count == 3 || count == 4) && names_hash(call->options[count == 3 ? 2 : 0])) {
        filter.bits = whole_part(number_option(call, count == 3 ? 0 : 2));
        filter.hashes = whole_part(number_option(call, count == 3 ? 1 : 3));
    }
    if (!is_in_range(&filter)) {
        tr_fail(call, "its options must be ('jenkins', KEYS, ERROR_RATE) or ('jenkins', 'fixed', "
                      "BITS, HASHES)");
        TrValue limits = tr_printf(
            call, "The hash type may also be 'murmur'. A filter has up to %d bits and %d hashes.",
            MOST_BITS, MOST_HASHES);
        tr_hint(call, tr_c_string(call, limits));
    }
    return filter;
}

TrField bloom_build_schema(TrCall *call)
{
    filter_from_options(call);
    return *call->result;
}

TrValue bloom_build(TrCall *call, const TrValue *args)
{
    Filter filter = filter_from_options(call);
    char *text = is_in_range(&filter) ? tr_alloc(call, HEADER_ROOM + cell_count(&filter)) : NULL;
    if (!text)
        return tr_null();
    size_t header =
        (size_t)snprintf(text, HEADER_ROOM, MARK "%d:%d:", (int)filter.bits, (int)filter.hashes);
    char *cells = memset(text + header, EMPTY_CELL, cell_count(&filter));
    TrBagReader reader = tr_bag_read(call, args[0]);
    /* It stays empty: tidying it releases the printed keys, which may not all fit in memory. */
    TrBagBuilder *scratch = tr_bag_begin(call);
    for (const TrValue *tuple; (tuple = tr_bag_next(&reader));) {
        XXH128_hash_t key = hash_key(call, tuple->as.fields, tuple->length);
        tr_bag_tidy(call, scratch, &(TrValue){ 0 }, 0);
        for (int64_t round = 0; round < filter.hashes; round++) {
            uint64_t bit = bit_of(&filter, key, round);
            cells[bit / 4] = (char)(cells[bit / 4] | 1 << bit % 4);
        }
    }
    tr_bag_end(call, scratch);
    return (TrValue){ .type = TR_BYTEARRAY,
                      .length = (uint32_t)(header + cell_count(&filter)),
                      .as.text = text };
}

/* ---- Bloom ---- */

/* Reads digits and the colon after them. */
static bool read_number(const char **at, const char *end, int64_t *number)
{
    for (*number = 0; *at < end && **at >= '0' && **at <= '9' && *number <= MOST_BITS; ++*at)
        *number = *number * 10 + (**at - '0');
    return *at < end && *(*at)++ == ':';
}

static bool read_filter(TrValue text, Filter *filter)
{
    if (tr_slice(text, 0, strlen(MARK)).type == TR_NULL ||
        memcmp(text.as.text, MARK, strlen(MARK)) != 0)
        return false;
    const char *end = text.as.text + text.length;
    filter->cells = text.as.text + strlen(MARK);
    return read_number(&filter->cells, end, &filter->bits) &&
           read_number(&filter->cells, end, &filter->hashes) && is_in_range(filter) &&
           (size_t)(end - filter->cells) >= cell_count(filter);
}

/* The option names a file, or the folder that a STORE made. */
void bloom_open(TrCall *call)
{
    TrValue *stored = call->option_count ? tr_alloc(call, sizeof *stored) : NULL;
    if (!stored)
        return;
    call->state = stored;
    const char *path = call->options[0];
    *stored = tr_read_file(call, path);
    if (stored->type == TR_NULL && errno == EISDIR) {
        path = tr_c_string(call, tr_printf(call, "%s/part-r-00000", path));
        *stored = tr_read_file(call, path);
    }
    if (stored->type == TR_NULL) {
        tr_fail(call, "cannot read the Bloom filter \"%s\": %s", path, strerror(errno));
        tr_hint(call, "If this script stores it, write \"exec;\" after that STORE.");
    }
}

TrValue bloom_test(TrCall *call, const TrValue *args)
{
    const TrValue *stored = call->state;
    size_t first_key = stored ? 0 : 1;
    Filter filter;
    if (!stored && call->arg_count < 2)
        return tr_fail(call, "it needs a filter and a key, or DEFINE must name the filter's file");
    if (!stored && args[0].type == TR_NULL)
        return tr_boolean(false);
    if (stored && stored->length == 0)
        return tr_boolean(false);
    if (!read_filter(stored ? *stored : args[0], &filter))
        return tr_fail(call, "its filter is not one that Trotter's BuildBloom made");
    XXH128_hash_t key = hash_key(call, args + first_key, call->arg_count - first_key);
    for (int64_t round = 0; round < filter.hashes; round++) {
        uint64_t bit = bit_of(&filter, key, round);
        if (!(filter.cells[bit / 4] >> bit % 4 & 1))
            return tr_boolean(false);
    }
    return tr_boolean(true);
}
