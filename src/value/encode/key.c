/* A key is a tag, which ranks the types, and then:
 *
 *   int, long      the fewest big-endian bytes that hold it; the tag gives the sign and the count
 *   float, double  the bits, big-endian, flipped so that they rank as unsigned numbers
 *   datetime       the instant, as a long
 *   text           the bytes, with 00 and 01 written as 01 01 and 01 02, then 00
 *   big numbers    the sign, the place of the first digit as a long, the digits, then 00
 *   tuple          the width as a long, then each field
 *   map, bag       the size as a long, then the keys of the entries, in their own order
 *
 * A descending key is the ascending one with every bit inverted. */
#include "value/encode/key.h"

#include "value/bag.h"
#include "value/encode/hash.h"

#include <math.h>
#include <stdlib.h>

enum {
    TAG_NULL_FIRST = 0x01,
    TAG_FALSE,
    TAG_TRUE,
    TAG_INT = 0x20, /* Plus 0 to 8 bytes, or for a negative number minus 1 to 9. */
    TAG_LONG = 0x40,
    TAG_FLOAT = 0x50,
    TAG_DOUBLE,
    TAG_DATETIME,
    TAG_BYTEARRAY,
    TAG_CHARARRAY,
    TAG_BIGINTEGER,
    TAG_BIGDECIMAL,
    TAG_MAP,
    TAG_TUPLE,
    TAG_BAG,
    TAG_NULL_LAST,
    INTEGER_REACH = 9,
};

/* A larger bag is keyed by its size and a 128-bit digest, so that a key always fits in memory. */
#define MOST_TUPLES_SPELLED 1024
#define SIGN_BIT ((uint64_t)1 << 63)

/* ---- Encoding ---- */

#define INTEGER_ROOM 9

static inline size_t put_integer(char *room, int tag, int64_t integer)
{
    uint64_t magnitude = (uint64_t)(integer < 0 ? ~integer : integer);
    int size = (int)significant_bytes(magnitude);
    room[0] = (char)(integer < 0 ? tag - 1 - size : tag + size);
    store64(room + 1, __builtin_bswap64((uint64_t)integer << ((64 - 8 * size) & 63)));
    return 1 + (size_t)size;
}

static inline void add_integer(Buffer *out, int tag, int64_t integer)
{
    char *room = buffer_reserve(out, INTEGER_ROOM);
    if (room)
        out->length += put_integer(room, tag, integer);
}

static void add_word(Buffer *out, uint64_t word)
{
    word = __builtin_bswap64(word);
    buffer_add(out, &word, sizeof word);
}

static void add_real(Buffer *out, int tag, double real)
{
    if (isnan(real))
        real = NAN;
    uint64_t bits = load64(&real);
    buffer_add_byte(out, (char)tag);
    add_word(out, bits & SIGN_BIT ? ~bits : bits | SIGN_BIT);
}

static uint64_t low_bytes_in(uint64_t word)
{
    return (word - 0x0202020202020202) & ~word & 0x8080808080808080;
}

/* Loads the same words as bytes_copy, so the compiler can share the loads and branches. */
ALWAYS_INLINE bool needs_escapes(const char *text, size_t length)
{
    if (length - 4 <= 12) {
        size_t middle = (length / 8) * 4;
        uint64_t front = load32(text) | (uint64_t)load32(text + middle) << 32;
        uint64_t back = load32(text + length - 4) | (uint64_t)load32(text + length - 4 - middle)
                                                        << 32;
        return low_bytes_in(front) | low_bytes_in(back);
    }
    if (length < 4)
        return length && ((uint8_t)text[0] <= 1 || (uint8_t)text[length / 2] <= 1 ||
                          (uint8_t)text[length - 1] <= 1);
    uint64_t found =
        low_bytes_in(load64(text + length - 16)) | low_bytes_in(load64(text + length - 8));
    for (size_t at = 0; at + 16 < length; at += 16)
        found |= low_bytes_in(load64(text + at)) | low_bytes_in(load64(text + at + 8));
    return found != 0;
}

static void add_escaped(Buffer *out, Value text)
{
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.as.text[i];
        if ((unsigned char)byte <= 1) {
            buffer_add_byte(out, 1);
            byte++;
        }
        buffer_add_byte(out, byte);
    }
    buffer_add_byte(out, 0);
}

ALWAYS_INLINE void add_text(Buffer *out, int tag, Value text)
{
    char *room = buffer_reserve(out, (size_t)text.length + 2);
    if (!room)
        return;
    room[0] = (char)tag;
    bool escapes = needs_escapes(text.as.text, text.length);
    bytes_copy(room + 1, text.as.text, text.length);
    if (escapes) {
        out->length++;
        add_escaped(out, text);
        return;
    }
    room[1 + text.length] = 0;
    out->length += (size_t)text.length + 2;
}

static void invert(Buffer *out, size_t from)
{
    for (size_t at = from; at < out->length; at += 8)
        store64(out->bytes + at, ~load64(out->bytes + at));
}

static int64_t exponent_after(const char *at, const char *end)
{
    char digits[24] = { 0 };
    memcpy(digits, at, size_min((size_t)(end - at), sizeof digits - 1));
    return digits[0] ? strtoll(digits + 1, NULL, 10) : 0;
}

static void add_big_number(Buffer *out, int tag, Value number)
{
    const char *first = number.as.text;
    const char *end = first + number.length;
    bool negative = first < end && *first == '-';
    const char *last = first;
    while (last < end && *last != 'E')
        last++;
    int64_t exponent = exponent_after(last, end);
    const char *point = memchr(first, '.', (size_t)(last - first));
    point = point ? point : last;
    while (first < last && (*first < '1' || *first > '9'))
        first++;
    while (last > first && (last[-1] == '0' || last[-1] == '.'))
        last--;

    buffer_add_byte(out, (char)tag);
    buffer_add_byte(out, (char)(first == last ? 1 : 2 * !negative));
    if (first == last)
        return;
    size_t start = out->length;
    add_integer(out, TAG_LONG, exponent + (point - first) + (first > point));
    for (; first < last; first++) {
        if (first != point)
            buffer_add_byte(out, *first);
    }
    buffer_add_byte(out, 0);
    if (negative)
        invert(out, start);
}

static unsigned add_tuple(Buffer *out, Value tuple, bool nulls_last)
{
    buffer_add_byte(out, TAG_TUPLE);
    add_integer(out, TAG_LONG, tuple.length);
    unsigned flags = 0;
    for (size_t i = 0; i < tuple.length; i++) {
        Value field = tuple.as.fields[i];
        flags |= key_encode(out, field, nulls_last ? KEY_NULLS_LAST : KEY_ASCENDING) & KEY_IS_LOSSY;
        flags |= field.type == TR_NULL ? KEY_HAS_NULL : 0;
    }
    return flags;
}

typedef struct EncodedEntry {
    size_t start;
    size_t length;
} EncodedEntry;

static int compare_encoded(const void *left, const void *right, void *bytes)
{
    const EncodedEntry *a = left;
    const EncodedEntry *b = right;
    return bytes_compare((char *)bytes + a->start, a->length, (char *)bytes + b->start, b->length);
}

static Value next_entry(Value collection, BagReader *reader, size_t index)
{
    if (collection.type == TR_MAP)
        return value_tuple(collection.as.fields + 2 * index, 2);
    const Value *tuple = tr_bag_next(reader);
    return tuple ? *tuple : tr_null();
}

static void add_sorted_entries(Buffer *out, Value collection, size_t count)
{
    EncodedEntry *entries = calloc(count + 1, sizeof *entries);
    Buffer keys = { .failed = !entries };
    BagReader reader = bag_read(collection);
    for (size_t i = 0; i < count && !keys.failed; i++) {
        entries[i].start = keys.length;
        key_encode(&keys, next_entry(collection, &reader, i), KEY_ASCENDING);
        entries[i].length = keys.length - entries[i].start;
    }
    if (entries && !keys.failed) {
        qsort_r(entries, count, sizeof *entries, compare_encoded, keys.bytes);
        for (size_t i = 0; i < count; i++)
            buffer_add(out, keys.bytes + entries[i].start, entries[i].length);
    }
    out->failed |= keys.failed;
    buffer_free(&keys);
    free(entries);
}

static void add_digest(Buffer *out, Value bag)
{
    size_t start = out->length;
    XXH128_hash_t sum = { 0 };
    BagReader reader = bag_read(bag);
    for (const Value *tuple; (tuple = tr_bag_next(&reader)); out->length = start) {
        key_encode(out, *tuple, KEY_ASCENDING);
        if (out->failed)
            return;
        XXH128_hash_t hash = XXH3_128bits(out->bytes + start, out->length - start);
        sum.low64 += hash.low64;
        sum.high64 += hash.high64;
    }
    add_word(out, sum.high64);
    add_word(out, sum.low64);
}

static void add_collection(Buffer *out, Value collection)
{
    bool is_bag = collection.type == TR_BAG;
    uint64_t count = is_bag ? bag_size(collection) : collection.length;
    buffer_add_byte(out, is_bag ? TAG_BAG : TAG_MAP);
    add_integer(out, TAG_LONG, (int64_t)count);
    if (is_bag && count > MOST_TUPLES_SPELLED)
        add_digest(out, collection);
    else
        add_sorted_entries(out, collection, count);
}

/* Not inlined, so that the common key types do not pay for saving its registers. */
__attribute__((noinline)) static unsigned encode_other(Buffer *out, Value value, bool nulls_last)
{
    switch (value.type) {
    case TR_NULL:
        buffer_add_byte(out, nulls_last ? TAG_NULL_LAST : TAG_NULL_FIRST);
        return KEY_HAS_NULL;
    case TR_BOOLEAN:
        buffer_add_byte(out, value.as.integer ? TAG_TRUE : TAG_FALSE);
        return 0;
    case TR_FLOAT:
    case TR_DOUBLE:
        add_real(out, value.type == TR_FLOAT ? TAG_FLOAT : TAG_DOUBLE, value.as.real);
        return 0;
    case TR_DATETIME:
        buffer_add_byte(out, TAG_DATETIME);
        add_integer(out, TAG_LONG, value.as.integer);
        return value.zone.offset ? KEY_IS_LOSSY : 0;
    case TR_BIGINTEGER:
    case TR_BIGDECIMAL:
        add_big_number(out, value.type == TR_BIGINTEGER ? TAG_BIGINTEGER : TAG_BIGDECIMAL, value);
        return KEY_IS_LOSSY;
    case TR_TUPLE:
        return add_tuple(out, value, nulls_last);
    default:
        add_collection(out, value);
        return KEY_IS_LOSSY;
    }
}

ALWAYS_INLINE unsigned encode(Buffer *out, Value value, KeyOrder order)
{
    size_t start = out->length;
    unsigned flags = 0;
    if (type_is_text(value.type))
        add_text(out, value.type == TR_BYTEARRAY ? TAG_BYTEARRAY : TAG_CHARARRAY, value);
    else if (value.type == TR_INT || value.type == TR_LONG)
        add_integer(out, value.type == TR_INT ? TAG_INT : TAG_LONG, value.as.integer);
    else
        flags = encode_other(out, value, order == KEY_NULLS_LAST);
    if (order == KEY_DESCENDING)
        invert(out, start);
    return flags;
}

unsigned key_encode(Buffer *out, Value value, KeyOrder order)
{
    return encode(out, value, order);
}

unsigned key_encode_row(Buffer *out, const Batch *batch, size_t row, KeyParts parts)
{
    unsigned flags = 0;
    for (const KeyPart *part = parts.at; part < parts.at + parts.count; part++)
        flags |= encode(out, batch->columns[part->column][row], part->order);
    return flags;
}

/* Returns the key's length, or 0 if the value is not plain or might not fit. */
ALWAYS_INLINE size_t put_plain(char *at, size_t room, Value value)
{
    if (value.type == TR_INT || value.type == TR_LONG)
        return room > INTEGER_ROOM
                   ? put_integer(at, value.type == TR_INT ? TAG_INT : TAG_LONG, value.as.integer)
                   : 0;
    if (!type_is_text(value.type) || room <= (size_t)value.length + 2 ||
        needs_escapes(value.as.text, value.length))
        return 0;
    bytes_copy(at + 1, value.as.text, value.length);
    at[0] = value.type == TR_BYTEARRAY ? TAG_BYTEARRAY : TAG_CHARARRAY;
    at[1 + value.length] = 0;
    return (size_t)value.length + 2;
}

/* `count` is parts.count, and a constant for the usual ones, whose columns stay in registers. */
ALWAYS_INLINE size_t put_plain_rows(Buffer *out, const Batch *batch, size_t row, KeyParts parts,
                                    size_t count, size_t *ends)
{
    char *bytes = out->bytes;
    size_t capacity = out->capacity;
    size_t length = out->length;
    const Value *first = batch->columns[parts.at[0].column];
    const Value *second = batch->columns[parts.at[count > 1].column];
    for (size_t rows = batch->rows; row < rows; row++) {
        size_t end = length;
#pragma GCC unroll 2
        for (size_t i = 0; i < count; i++) {
            const Value *column = i == 0   ? first
                                  : i == 1 ? second
                                           : batch->columns[parts.at[i].column];
            size_t added = put_plain(bytes + end, capacity - end, column[row]);
            if (!added) {
                out->length = length;
                return row;
            }
            end += added;
        }
        ends[row] = length = end;
    }
    out->length = length;
    return row;
}

size_t key_encode_plain_rows(Buffer *out, const Batch *batch, size_t from, KeyParts parts,
                             size_t *ends)
{
    if (parts.count == 0) {
        for (size_t row = from; row < batch->rows; row++)
            ends[row] = out->length;
        return batch->rows;
    }
    return parts.count == 1   ? put_plain_rows(out, batch, from, parts, 1, ends)
           : parts.count == 2 ? put_plain_rows(out, batch, from, parts, 2, ends)
                              : put_plain_rows(out, batch, from, parts, parts.count, ends);
}

/* ---- Decoding. `flip` is all ones for a descending key. ---- */

static inline int64_t read_integer(const char **at, int reach, uint64_t flip)
{
    int size = reach < 0 ? -1 - reach : reach;
    uint64_t bytes = __builtin_bswap64(load64(*at) ^ flip);
    *at += size;
    if (size == 0)
        return reach < 0 ? -1 : 0;
    int unused = 64 - 8 * size;
    return (int64_t)(reach < 0 ? ~(~bytes >> unused) : bytes >> unused);
}

static int read_tag(const char **at, uint64_t flip)
{
    return (unsigned char)((unsigned char)*(*at)++ ^ flip);
}

static int64_t read_long(const char **at, uint64_t flip)
{
    int tag = read_tag(at, flip);
    return read_integer(at, tag - TAG_LONG, flip);
}

static Value read_real(const char **at, Type type, uint64_t flip)
{
    uint64_t bits = __builtin_bswap64(load64(*at) ^ flip);
    *at += sizeof bits;
    return tr_number(type, (int64_t)(bits & SIGN_BIT ? bits & ~SIGN_BIT : ~bits));
}

static Value read_altered_text(Context *context, const char **at, Type type, uint64_t flip)
{
    const char *in = *at;
    const char *end = rawmemchr(in, (unsigned char)flip);
    *at = end + 1;
    char *text = context_alloc(context, (size_t)(end - in));
    if (!text)
        return tr_null();
    size_t length = 0;
    while (in < end) {
        int byte = read_tag(&in, flip);
        text[length++] = (char)(byte == 1 ? read_tag(&in, flip) - 1 : byte);
    }
    return value_bytes(type, text, length);
}

ALWAYS_INLINE Value read_text(Context *context, const char **at, Type type, uint64_t flip)
{
    if (flip)
        return read_altered_text(context, at, type, flip);
    const char *text = *at;
    size_t length = 0;
    uint64_t found;
    while (!(found = low_bytes_in(load64(text + length))))
        length += 8;
    length += (size_t)__builtin_ctzll(found) / 8;
    if (text[length])
        return read_altered_text(context, at, type, flip);
    *at += length + 1;
    return value_bytes(type, text, length);
}

static Value read_tuple(Context *context, const char **at, KeyOrder order, uint64_t flip)
{
    size_t width = (size_t)read_long(at, flip);
    Value *fields = context_cells(context, width);
    for (size_t i = 0; i < width; i++) {
        Value field = key_decode(context, at, order);
        if (fields)
            fields[i] = field;
    }
    return fields ? value_tuple(fields, width) : tr_null();
}

__attribute__((noinline)) static Value decode_other(Context *context, const char **at, int tag,
                                                    KeyOrder order, uint64_t flip)
{
    switch (tag) {
    case TAG_FALSE:
    case TAG_TRUE:
        return tr_boolean(tag == TAG_TRUE);
    case TAG_FLOAT:
    case TAG_DOUBLE:
        return read_real(at, tag == TAG_FLOAT ? TR_FLOAT : TR_DOUBLE, flip);
    case TAG_DATETIME:
        return tr_number(TR_DATETIME, read_long(at, flip));
    case TAG_TUPLE:
        return read_tuple(context, at, order, flip);
    default:
        return tr_null();
    }
}

ALWAYS_INLINE Value decode(Context *context, const char **at, KeyOrder order)
{
    uint64_t flip = order == KEY_DESCENDING ? UINT64_MAX : 0;
    int tag = read_tag(at, flip);
    if (tag == TAG_CHARARRAY || tag == TAG_BYTEARRAY)
        return read_text(context, at, tag == TAG_CHARARRAY ? TR_CHARARRAY : TR_BYTEARRAY, flip);
    if (abs(tag - TAG_INT) <= INTEGER_REACH)
        return tr_number(TR_INT, read_integer(at, tag - TAG_INT, flip));
    if (abs(tag - TAG_LONG) <= INTEGER_REACH)
        return tr_long(read_integer(at, tag - TAG_LONG, flip));
    return decode_other(context, at, tag, order, flip);
}

Value key_decode(Context *context, const char **at, KeyOrder order)
{
    return decode(context, at, order);
}

void key_decode_row(Context *context, const char *key, KeyParts parts, Value *values)
{
    for (size_t i = 0; i < parts.count; i++)
        values[i] = decode(context, &key, parts.at[i].order);
}
