/* joined.c - text is searched for delimiters and line breaks while it is copied. Only a row that
 * has one is examined field by field. */
#include "format/joined.h"

#include "base/terminal.h"
#include "value/bag.h"
#include "value/number/digits.h"
#include "value/number/number.h"
#include "value/print.h"

#define REPAIRS                                                                                    \
    "To have such fields quoted, store USING CSV(). To write them as they are, SET "               \
    "trotter.store.verbatim true."

enum {
    LANES = 16,
    SHOWN_AROUND = 60, /* Bytes of a value that an error shows on each side of the fault. */
};

/* ---- Examining a row ---- */

/* What loading would take for the end of a field or of a row. */
typedef struct SeparatorSearch {
    Context *context;
    char delimiter;
    bool in_last_field; /* A delimiter shifts nothing there. */
    bool has_delimiter; /* One was seen that does not fail the row. */
    Value text;         /* The text that does, */
    size_t fault;       /* at this byte. */
} SeparatorSearch;

/* Whether a number, a boolean or a datetime can print this byte. */
static inline bool is_in_scalars(char byte)
{
    return byte == '+' || byte == '-' || byte == '.' || (byte >= '0' && byte <= ':') ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

static bool text_has_fault(SeparatorSearch *search, Value text)
{
    for (size_t at = 0; at < text.length; at++) {
        char byte = text.as.text[at];
        if (byte == '\n' || byte == '\r' || (byte == search->delimiter && !search->in_last_field)) {
            search->text = text;
            search->fault = at;
            return true;
        }
        search->has_delimiter |= byte == search->delimiter;
    }
    return false;
}

static bool prints_punctuation(Value value, char byte)
{
    const char *brackets = value.type == TR_BAG ? "{}" : value.type == TR_MAP ? "[]" : "()";
    uint64_t items = value.type == TR_BAG ? bag_size(value) : value.length;
    return byte == brackets[0] || byte == brackets[1] || (byte == ',' && items > 1) ||
           (byte == '#' && value.type == TR_MAP && items > 0);
}

static bool has_fault(SeparatorSearch *search, Value value)
{
    if (type_has_bytes(value.type))
        return text_has_fault(search, value);
    if (!type_is_complex(value.type)) {
        Buffer *printed = &search->context->scratch;
        printed->length = 0;
        if (is_in_scalars(search->delimiter))
            value_print(printed, value);
        return text_has_fault(search, value_text(printed->bytes, printed->length));
    }
    search->has_delimiter |= prints_punctuation(value, search->delimiter);
    if (value.type == TR_BAG) {
        BagReader reader = bag_read(value);
        for (const Value *tuple; (tuple = tr_bag_next(&reader));) {
            if (has_fault(search, *tuple))
                return true;
        }
        return false;
    }
    for (size_t i = 0; i < value_cell_count(value); i++) {
        if (has_fault(search, value.as.fields[i]))
            return true;
    }
    return false;
}

static void refuse(Encoder *encoder, const SeparatorSearch *search, size_t field)
{
    const char *text = search->text.as.text;
    size_t from = search->fault - size_min(search->fault, SHOWN_AROUND);
    size_t to = size_min(search->fault + SHOWN_AROUND, search->text.length);
    while (from > 0 && (text[from] & 0xC0) == 0x80)
        from--;
    while (to < search->text.length && to > search->fault + 1 && (text[to] & 0xC0) == 0x80)
        to--;
    Buffer shown = { 0 };
    terminal_escape(&shown, text + from, to - from);
    bool splits = text[search->fault] == '\n' || text[search->fault] == '\r';
    Error *err = &encoder->context->error;
    tr_fail(&encoder->call->public, "field $%zu holds %s, so its row would load back %s", field,
            splits ? "a line break" : "the delimiter", splits ? "split" : "shifted");
    error_detail(err, "The value is \"%s%s%s\".", from > 0 ? "..." : "", buffer_text(&shown),
                 to < search->text.length ? "..." : "");
    error_hint(err, REPAIRS);
    buffer_free(&shown);
}

__attribute__((noinline)) static void examine(Encoder *encoder, Value row, char delimiter)
{
    static const TrCause in_last = {
        .text = "a last field that holds the delimiter was stored, and would load back cut short",
        .hint = REPAIRS,
    };
    static const TrCause in_nested = {
        .text = "a tuple, bag or map that prints the delimiter was stored, and would load back "
                "as several fields",
        .hint = "FLATTEN it, or choose another delimiter. " REPAIRS,
    };
    const Value *counted = NULL;
    for (size_t i = 0; i < row.length && !context_failed(encoder->context); i++) {
        SeparatorSearch search = { encoder->context, delimiter,
                                   .in_last_field = i + 1 == row.length };
        if (has_fault(&search, row.as.fields[i]))
            refuse(encoder, &search, i);
        else if (search.has_delimiter && !counted)
            counted = &row.as.fields[i];
    }
    if (encoder->context->scratch.failed)
        error_no_memory(&encoder->context->error);
    if (counted && !context_failed(encoder->context))
        tr_count(&encoder->call->public, type_is_complex(counted->type) ? &in_nested : &in_last,
                 *counted);
}

/* ---- Writing ---- */

typedef char Lanes __attribute__((vector_size(LANES)));
typedef uint32_t Quarters __attribute__((vector_size(LANES)));
typedef uint64_t Halves __attribute__((vector_size(LANES)));

ALWAYS_INLINE Lanes find_stops(Lanes bytes, Lanes delimiters)
{
    return (Lanes)((bytes == delimiters) | (bytes == '\n') | (bytes == '\r'));
}

ALWAYS_INLINE Lanes copy_lanes(char *to, const char *from, Lanes delimiters)
{
    Lanes bytes;
    memcpy(&bytes, from, LANES);
    memcpy(to, &bytes, LANES);
    return find_stops(bytes, delimiters);
}

/* Copies as bytes_copy does, reading nothing outside the text. The result is nonzero if the text
 * holds a delimiter or a line break. `to` may be `from`. */
ALWAYS_INLINE Lanes copy_and_search(char *to, const char *from, size_t length, Lanes delimiters)
{
    if (length - 4 <= 12) {
        size_t middle = (length / 8) * 4;
        size_t last = length - 4;
        uint32_t words[] = { load32(from), load32(from + middle), load32(from + last - middle),
                             load32(from + last) };
        store32(to, words[0]);
        store32(to + middle, words[1]);
        store32(to + last - middle, words[2]);
        store32(to + last, words[3]);
        return find_stops((Lanes)(Quarters){ words[0], words[1], words[2], words[3] }, delimiters);
    }
    if (length > LANES) {
        Lanes found = copy_lanes(to + length - LANES, from + length - LANES, delimiters);
        for (size_t at = 0; at < length - LANES; at += LANES)
            found |= copy_lanes(to + at, from + at, delimiters);
        return found;
    }
    if (length == 0)
        return (Lanes){ 0 };
    uint32_t word = (uint8_t)from[0] | (uint32_t)(uint8_t)from[length / 2] << 8 |
                    (uint32_t)(uint8_t)from[length - 1] * 0x1010000;
    to[0] = (char)word;
    to[length / 2] = (char)(word >> 8);
    to[length - 1] = (char)(word >> 16);
    return find_stops((Lanes)(Quarters){ word, word, word, word }, delimiters);
}

/* For a value that may be larger than the buffer. What has drained away cannot be searched, and
 * counts as found. */
static Lanes print_and_search(Buffer *out, Value value, Lanes delimiters)
{
    size_t start = out->length;
    unsigned drains = out->drains;
    if (type_has_bytes(value.type)) {
        for (size_t at = 0; at < value.length; at += MIB)
            buffer_add(out, value.as.text + at, size_min(value.length - at, MIB));
    } else {
        value_print(out, value);
    }
    if (out->failed || out->drains != drains)
        return (Lanes){ 1 };
    return copy_and_search(out->bytes + start, out->bytes + start, out->length - start, delimiters);
}

void joined_write(TrOutput *output, Value row, char delimiter)
{
    Encoder *encoder = (Encoder *)output;
    Buffer *out = output_buffer(output);
    Lanes delimiters = (Lanes){ 0 } + delimiter;
    Lanes found = { 0 };
    if (row.length == 0) {
        buffer_add_byte(out, '\n');
        return;
    }
    /* Any store of a byte might change the buffer's members, so the loop keeps copies of them. */
    char *bytes = out->bytes;
    size_t at = out->length;
    size_t capacity = out->capacity;
    for (const Value *cell = row.as.fields; cell < row.as.fields + row.length; cell++) {
        Value value = *cell;
        bool has_room = NUMBER_ROOM < capacity - at;
        if (type_has_bytes(value.type) && value.length < capacity - at) {
            found |= copy_and_search(bytes + at, value.as.text, value.length, delimiters);
            at += value.length;
        } else if ((value.type == TR_INT || value.type == TR_LONG) && has_room) {
            at = (size_t)(put_whole(bytes + at, value.as.integer) - bytes);
        } else if (value.type == TR_DOUBLE && has_room) {
            at += number_print_double(bytes + at, value.as.real);
        } else {
            out->length = at;
            if (type_has_pointer(value.type))
                found |= print_and_search(out, value, delimiters);
            else if (value.type != TR_NULL)
                value_print(out, value);
            if (!buffer_reserve(out, 1))
                return;
            bytes = out->bytes;
            at = out->length;
            capacity = out->capacity;
        }
        bytes[at++] = delimiter;
    }
    bytes[at - 1] = '\n';
    out->length = at;
    bool suspect = (((Halves)found)[0] | ((Halves)found)[1]) || is_in_scalars(delimiter);
    if (suspect && row.length > 1 && !encoder->verbatim)
        examine(encoder, row, delimiter);
}
