#include "storage/formats/json_line.h"

#include "value/number.h"
#include "value/reader.h"

#include <stdlib.h>
#include <unistr.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* A byte that is not UTF-8 passes through jansson as this private-use character plus the byte. */
#define DISGUISE 0x10FE00

/* ---- Scalars. The line end stops each of these, so they need no other bound. ---- */

static inline const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

/* The first quote, backslash or control character. */
static inline const char *plain_text_end(const char *at)
{
    for (;; at += 8) {
        uint64_t word = load64(at);
        uint64_t borrows = ((word ^ EACH_BYTE('"')) - EACH_BYTE(1)) |
                           ((word ^ EACH_BYTE('\\')) - EACH_BYTE(1)) | (word - EACH_BYTE(' '));
        uint64_t stops = borrows & ~word & EACH_BYTE(0x80);
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
}

static const char *digits_end(const char *at)
{
    if (!ascii_is_digit(*at))
        return NULL;
    while (ascii_is_digit(*at))
        at++;
    return at;
}

static const char *number_end(const char *at)
{
    at += *at == '-';
    at = *at == '0' ? at + 1 : digits_end(at);
    if (at && *at == '.')
        at = digits_end(at + 1);
    if (at && ascii_lower(*at) == 'e')
        at = digits_end(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

/* Reads a scalar that has no escapes, and returns its end; NULL if none starts here. */
static inline const char *read_scalar(const char *at, Value *value)
{
    if (*at == '"') {
        const char *end = plain_text_end(at + 1);
        *value = value_bytes(TR_BYTEARRAY, at + 1, (size_t)(end - at - 1));
        return *end == '"' ? end + 1 : NULL;
    }
    *value = tr_null();
    if (memcmp(at, "null", 4) == 0)
        return at + 4;
    const char *end = memcmp(at, "true", 4) == 0    ? at + 4
                      : memcmp(at, "false", 5) == 0 ? at + 5
                                                    : number_end(at);
    if (end)
        *value = value_bytes(TR_BYTEARRAY, at, (size_t)(end - at));
    return end;
}

bool json_line_read_flat(Value record, JsonTake *take, void *self)
{
    const char *at = skip_blanks(record.as.text);
    if (*at != '{')
        return false;
    do {
        Value key;
        Value value;
        at = skip_blanks(at + 1);
        if (*at != '"' || !(at = read_scalar(at, &key)) || *(at = skip_blanks(at)) != ':' ||
            !(at = read_scalar(skip_blanks(at + 1), &value)))
            return false;
        take(self, value_text(key.as.text, key.length), value);
        at = skip_blanks(at);
    } while (*at == ',');
    return *at == '}' && skip_blanks(at + 1) == record.as.text + record.length;
}

/* ---- The outline ---- */

static void add_offset(JsonLine *line, char before, const char *at, char after)
{
    char *room = buffer_reserve(&line->outline, NUMBER_ROOM + 2);
    if (!room)
        return;
    size_t length = number_print_long(room + 1, at - line->text);
    room[0] = before;
    room[length + 1] = after;
    line->outline.length += length + 2;
}

static void add_plain_text(JsonLine *line, const char *text, size_t length)
{
    const uint8_t *bad;
    while ((bad = u8_check((const uint8_t *)text, length))) {
        size_t good = (size_t)((const char *)bad - text);
        uint8_t disguise[4];
        u8_uctomb(disguise, DISGUISE + *bad, sizeof disguise);
        buffer_add(&line->outline, text, good);
        buffer_add(&line->outline, disguise, sizeof disguise);
        line->disguised = true;
        text += good + 1;
        length -= good + 1;
    }
    buffer_add(&line->outline, text, length);
}

/* `halves` lists the digits that can follow the D of the wanted half of a surrogate pair. */
static bool is_surrogate(const char *at, const char *halves)
{
    return at[0] == '\\' && at[1] == 'u' && ascii_lower(at[2]) == 'd' && at[3] &&
           strchr(halves, ascii_lower(at[3])) && plain_text_end(at + 4) >= at + 6;
}

/* Half a surrogate pair, as in a text that was cut short, becomes "?", as it does in Java. */
static const char *add_escape(JsonLine *line, const char *at)
{
    bool high = is_surrogate(at, "89ab");
    size_t length = high && is_surrogate(at + 6, "cdef") ? 12 : 2;
    if (length == 2 && (high || is_surrogate(at, "cdef"))) {
        buffer_add_byte(&line->outline, '?');
        return at + 6;
    }
    buffer_add(&line->outline, at, length);
    return (unsigned char)at[1] < ' ' ? NULL : at + length;
}

static const char *add_string(JsonLine *line, const char *at)
{
    buffer_add_byte(&line->outline, *at++);
    while (at) {
        const char *end = plain_text_end(at);
        add_plain_text(line, at, (size_t)(end - at));
        if (*end != '\\') {
            buffer_add_byte(&line->outline, '"');
            return *end == '"' ? end + 1 : NULL;
        }
        at = add_escape(line, end);
    }
    return NULL;
}

static const char *add_scalar(JsonLine *line, const char *at)
{
    Value ignored;
    const char *end = read_scalar(at, &ignored);
    if (*at == '"' && (!end || *skip_blanks(end) == ':'))
        return add_string(line, at);
    add_offset(line, ' ', at, ' ');
    return end;
}

/* False if the line cannot be an object. The grammar is left to jansson. */
static bool write_outline(JsonLine *line)
{
    const char *at = skip_blanks(line->text);
    if (*at != '{')
        return false;
    size_t depth = 0;
    do {
        char mark = *at;
        if (mark == '{' || mark == '[') {
            if (depth++ > 0)
                add_offset(line, '[', at, ',');
            buffer_add_byte(&line->outline, *at++);
        } else if (mark == '}' || mark == ']') {
            buffer_add_byte(&line->outline, *at++);
            if (--depth > 0)
                add_offset(line, ',', at, ']');
        } else if (mark == ',' || mark == ':') {
            buffer_add_byte(&line->outline, *at++);
        } else {
            at = add_scalar(line, at);
        }
        line->too_deep = depth > DEEPEST_VALUE;
        if (!at || line->too_deep)
            return false;
        at = skip_blanks(at);
    } while (depth > 0);
    line->rest = at;
    return true;
}

/* ---- jansson ---- */

/* While it parses, jansson allocates from an arena under a guard, so it never sees memory run out.
 * At other times it gets malloc. */
static _Thread_local Arena *lent;

static void *allocate(size_t size)
{
    return lent ? arena_alloc(lent, size) : malloc(size);
}

static void release(void *memory)
{
    if (!lent)
        free(memory);
}

__attribute__((constructor)) static void lend_allocator(void)
{
    json_set_alloc_funcs(allocate, release);
}

typedef struct Parse {
    const Buffer *text;
    json_t *result;
} Parse;

static bool run_parse(void *argument)
{
    Parse *parse = argument;
    parse->result = json_loadb(parse->text->bytes, parse->text->length, JSON_ALLOW_NUL, NULL);
    return true;
}

json_t *json_parse_in(Arena *arena, const Buffer *text, Error *err)
{
    Parse parse = { text, NULL };
    lent = arena;
    if (text->failed)
        error_no_memory(err);
    else
        arena_guard(arena, run_parse, &parse, err);
    lent = NULL;
    return parse.result;
}

json_t *json_line_parse(JsonLine *line, Value record, Context *context)
{
    arena_rewind(&line->arena, (ArenaMark){ 0 });
    line->outline.length = 0;
    line->text = record.as.text;
    line->disguised = line->too_deep = false;
    return write_outline(line) ? json_parse_in(&line->arena, &line->outline, &context->error)
                               : NULL;
}

void json_line_free(JsonLine *line)
{
    buffer_free(&line->outline);
    arena_free(&line->arena);
}

json_t *json_line_container(const json_t *member)
{
    return json_array_get(member, 1);
}

static Value copy_text(const JsonLine *line, Type type, const char *text, size_t length,
                       Context *context)
{
    if (!line->disguised)
        return context_copy_bytes(context, type, text, length);
    context->scratch.length = 0;
    for (size_t at = 0; at < length;) {
        ucs4_t code;
        size_t size = (size_t)u8_mbtouc(&code, (const uint8_t *)text + at, length - at);
        if (code >> 8 == DISGUISE >> 8)
            buffer_add_byte(&context->scratch, (char)code);
        else
            buffer_add(&context->scratch, text + at, size);
        at += size;
    }
    return context_take_scratch(context, type);
}

Value json_line_text(const JsonLine *line, const json_t *member, Context *context)
{
    if (json_is_string(member))
        return copy_text(line, TR_BYTEARRAY, json_string_value(member), json_string_length(member),
                         context);
    if (json_is_array(member)) {
        json_int_t start = json_integer_value(json_array_get(member, 0));
        json_int_t end = json_integer_value(json_array_get(member, 2));
        return value_bytes(TR_BYTEARRAY, line->text + start, (size_t)(end - start));
    }
    Value value;
    read_scalar(line->text + json_integer_value(member), &value);
    return value;
}

Value json_line_key(const JsonLine *line, const char *key, Context *context)
{
    return copy_text(line, TR_CHARARRAY, key, strlen(key), context);
}
