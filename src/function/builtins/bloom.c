/* bloom.c - BuildBloom and Bloom.
 * A filter is text, so that any storer keeps it whole:
 *
 *     bloom:BITS:HASHES:CELLS      each cell is '@' plus four of the bits
 */
#include "fs/fs.h"
#include "function/builtins/builtins.h"
#include "function/call.h"
#include "value/bag.h"
#include "value/encode/hash.h"
#include "value/number/number.h"
#include "value/print.h"
#include "value/reader.h"

#include <math.h>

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

static XXH128_hash_t hash_key(Context *context, const Value *fields, size_t count)
{
    Buffer *text = &context->scratch;
    text->length = 0;
    value_print(text, count == 1 ? fields[0] : value_tuple(fields, count));
    const char *bytes = buffer_text(text);
    if (text->failed)
        error_no_memory(&context->error);
    return XXH3_128bits(bytes, text->failed ? 0 : text->length);
}

/* A fresh hash for each bit: deriving them by steps is weak in the small filters that scripts make.
 */
static uint64_t bit_of(const Filter *filter, XXH128_hash_t key, int64_t round)
{
    return XXH3_64bits_withSeed(&key, sizeof key, (uint64_t)round) % (uint64_t)filter->bits;
}

/* ---- BuildBloom ---- */

static double number_option(const TrCall *call, size_t index)
{
    double number;
    const char *text = call->options[index];
    return number_parse_double(text, strlen(text), &number) ? number : NAN;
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
        error_detail(
            &call_context(call)->error,
            "The hash type may also be 'murmur'. A filter has up to %d bits and %d hashes.",
            MOST_BITS, MOST_HASHES);
    }
    return filter;
}

static Field build_schema(TrCall *call)
{
    filter_from_options(call);
    return *call->result;
}

static Value build(TrCall *call, const Value *args)
{
    Context *context = call_context(call);
    Filter filter = filter_from_options(call);
    char *text = context_alloc(context, HEADER_ROOM + cell_count(&filter));
    if (!text)
        return tr_null();
    size_t header =
        (size_t)snprintf(text, HEADER_ROOM, MARK "%d:%d:", (int)filter.bits, (int)filter.hashes);
    char *cells = memset(text + header, EMPTY_CELL, cell_count(&filter));
    BagReader reader = bag_read(args[0]);
    for (const Value *tuple; !context_failed(context) && (tuple = tr_bag_next(&reader));) {
        XXH128_hash_t key = hash_key(context, tuple->as.fields, tuple->length);
        for (int64_t round = 0; round < filter.hashes; round++) {
            uint64_t bit = bit_of(&filter, key, round);
            cells[bit / 4] = (char)(cells[bit / 4] | 1 << bit % 4);
        }
    }
    return value_bytes(TR_BYTEARRAY, text, header + cell_count(&filter));
}

/* ---- Bloom ---- */

static bool read_number(Reader *in, int64_t *number)
{
    return reader_take_digits(in, HEADER_ROOM, number) && reader_take(in, ':');
}

static bool read_filter(Value text, Filter *filter)
{
    Reader in = reader_of(text.as.text, type_is_text(text.type) ? text.length : 0);
    if (!reader_take_word(&in, MARK) || !read_number(&in, &filter->bits) ||
        !read_number(&in, &filter->hashes))
        return false;
    filter->cells = in.at;
    return is_in_range(filter) && reader_left(&in) >= cell_count(filter);
}

/* The option names a file, or the folder that a STORE made. */
static void test_open(TrCall *call)
{
    if (call->option_count == 0)
        return;
    Error *err = &call_context(call)->error;
    const char *location = call->options[0];
    Buffer path = { 0 };
    buffer_printf(&path, fs_is_folder(location) ? "%s/part-r-00000" : "%s", location);
    Buffer *text = call->state = tr_alloc(call, sizeof *text);
    if (path.failed) {
        error_no_memory(err);
    } else if (text) {
        *text = (Buffer){ 0 };
        if (!fs_load(buffer_text(&path), LONGEST_TEXT, text)) {
            error_system(err, "cannot read the Bloom filter \"%s\"", buffer_text(&path));
            error_hint(err, "If this script stores it, write \"exec;\" after that STORE.");
            buffer_free(text);
        }
    }
    buffer_free(&path);
}

static void test_close(TrCall *call)
{
    if (call->state)
        buffer_free(call->state);
}

static Value test(TrCall *call, const Value *args)
{
    const Buffer *stored = call->state;
    size_t first_key = stored ? 0 : 1;
    Filter filter;
    if (!stored && call->arg_count < 2)
        return tr_fail(call, "it needs a filter and a key, or DEFINE must name the filter's file");
    if (!stored && args[0].type == TR_NULL)
        return tr_boolean(false);
    if (stored && stored->length == 0)
        return tr_boolean(false);
    if (!read_filter(stored ? value_text(stored->bytes, stored->length) : args[0], &filter))
        return tr_fail(call, "its filter is not one that Trotter's BuildBloom made");
    XXH128_hash_t key = hash_key(call_context(call), args + first_key, call->arg_count - first_key);
    for (int64_t round = 0; round < filter.hashes; round++) {
        uint64_t bit = bit_of(&filter, key, round);
        if (!(filter.cells[bit / 4] >> bit % 4 & 1))
            return tr_boolean(false);
    }
    return tr_boolean(true);
}

const TrFunction bloom_functions[] = {
    { .name = "Bloom",
      .takes = "key:any...",
      .returns = "boolean",
      .flags = TR_PARALLEL,
      .eval = test,
      .open = test_open,
      .close = test_close,
      .summary = "Whether the key may be in a filter. The option names the stored filter; without "
                 "one, the first argument is the filter." },
    { .name = "BuildBloom",
      .takes = "keys:bag",
      .returns = "bytearray",
      .flags = PURE_ON_VALUES,
      .eval = build,
      .schema = build_schema,
      .summary = "A filter of the keys. The options are ('jenkins', KEYS, ERROR_RATE) or "
                 "('jenkins', 'fixed', BITS, HASHES)." },
    { 0 },
};
