/* json.c - a recursive descent that appends a token for each value. A container's token is filled
 * in last, when its count and span are known. Most of the time goes on finding the ends of strings,
 * which is done 8 or 16 bytes at a time; escapes are checked here but decoded only on request. */
#include "common/json.h"

#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint64_t)(byte))

/* Each function that reads returns the end of what it has read, or NULL if that is malformed. */
typedef struct JsonCursor {
    JsonParser *parser;
    const char *end;
    size_t count; /* Of tokens. */
    size_t longest_escaped;
    JsonStatus failure;
} JsonCursor;

/* The byte at `at`, or NUL at the end. */
static inline char peek(const char *at, const char *end)
{
    return at < end ? *at : '\0';
}

static inline const char *skip_space(const char *at, const char *end)
{
    while (at < end && (unsigned char)*at <= ' ' &&
           (*at == ' ' || *at == '\t' || *at == '\n' || *at == '\r'))
        at++;
    return at;
}

/* ---- Strings ---- */

/* The first quote or backslash, or the end. Words are little-endian. */
ALWAYS_INLINE const char *plain_text_end(const char *at, const char *end)
{
#ifdef __SSE2__
    for (; end - at >= 16; at += 16) {
        __m128i bytes = _mm_loadu_si128((const void *)at);
        int stops = _mm_movemask_epi8(_mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                                   _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
        if (stops)
            return at + __builtin_ctz((unsigned)stops);
    }
#endif
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
        uint64_t borrows = ((word ^ EVERY_BYTE('"')) - EVERY_BYTE(1)) |
                           ((word ^ EVERY_BYTE('\\')) - EVERY_BYTE(1));
        uint64_t stops = borrows & ~word & EVERY_BYTE(0x80);
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
    while (at < end && *at != '"' && *at != '\\')
        at++;
    return at;
}

/* The number in the escape \uXXXX at `at`, or -1 if there is none. */
static int32_t code_unit(const char *at, const char *end)
{
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (size_t i = 2; i < 6; i++) {
        int letter = at[i] | 0x20;
        if (at[i] >= '0' && at[i] <= '9')
            unit = 16 * unit + at[i] - '0';
        else if (letter >= 'a' && letter <= 'f')
            unit = 16 * unit + letter - 'a' + 10;
        else
            return -1;
    }
    return unit;
}

/* What a backslash and this byte stand for, or NUL. */
static char short_escape(char byte)
{
    static const char meanings[256] = { ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t' };
    return meanings[(unsigned char)byte];
}

/* From a string's first backslash to its closing quote. */
static const char *escapes_end(const char *at, const char *end)
{
    while (peek(at, end) == '\\') {
        if (short_escape(peek(at + 1, end)))
            at += 2;
        else if (code_unit(at, end) >= 0)
            at += 6;
        else
            return NULL;
        at = plain_text_end(at, end);
    }
    return at < end ? at : NULL;
}

ALWAYS_INLINE const char *read_string(JsonCursor *parse, const char *at, JsonToken *token)
{
    const char *text = at + 1;
    JsonKind kind = JSON_KIND_STRING;
    at = plain_text_end(text, parse->end);
    if (peek(at, parse->end) != '"') {
        kind = JSON_KIND_ESCAPED;
        at = escapes_end(at, parse->end);
        if (!at)
            return NULL;
        if ((size_t)(at - text) > parse->longest_escaped)
            parse->longest_escaped = (size_t)(at - text);
    }
    *token = (JsonToken){ text, (uint32_t)(at - text), kind, 0, 1 };
    return at + 1;
}

/* Takes one \uXXXX off `*at`, or two that are a surrogate pair. */
static ucs4_t take_character(const char **at, const char *end)
{
    int32_t first = code_unit(*at, end);
    *at += 6;
    if (first < 0xD800 || first > 0xDFFF)
        return (ucs4_t)first;
    int32_t second = code_unit(*at, end);
    if (first >= 0xDC00 || second < 0xDC00 || second > 0xDFFF)
        return '?';
    *at += 6;
    return (ucs4_t)(0x10000 + (first - 0xD800) * 0x400 + (second - 0xDC00));
}

const char *json_unescape(JsonParser *parser, const JsonToken *token, size_t *length)
{
    const char *end = token->text + token->length;
    char *out = parser->unescaped;
    for (const char *at = token->text; at < end;) {
        if (*at != '\\') {
            size_t plain = (size_t)(plain_text_end(at, end) - at);
            memcpy(out, at, plain);
            out += plain;
            at += plain;
        } else if (at[1] == 'u') {
            out += u8_uctomb((uint8_t *)out, take_character(&at, end), 4);
        } else {
            *out++ = short_escape(at[1]);
            at += 2;
        }
    }
    *length = (size_t)(out - parser->unescaped);
    return parser->unescaped;
}

/* ---- Numbers and words ---- */

static inline const char *digits_end(const char *start, const char *end)
{
    const char *at = start;
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at > start ? at : NULL;
}

static inline const char *word_end(const char *at, const char *end, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(end - at) >= length && memcmp(at, word, length) == 0 ? at + length : NULL;
}

static inline const char *number_end(const char *at, const char *end)
{
    at += peek(at, end) == '-';
    char first = peek(at, end);
    if (first == 'N' || first == 'I')
        return word_end(at, end, first == 'N' ? "NaN" : "Infinity");
    at = first == '0' ? at + 1 : digits_end(at, end);
    if (at && peek(at, end) == '.')
        at = digits_end(at + 1, end);
    if (!at || (peek(at, end) | 0x20) != 'e')
        return at;
    char sign = peek(at + 1, end);
    return digits_end(at + 1 + (sign == '+' || sign == '-'), end);
}

ALWAYS_INLINE const char *read_scalar(JsonCursor *parse, const char *at, JsonToken *token)
{
    char first = peek(at, parse->end);
    if (first == '"')
        return read_string(parse, at, token);
    JsonKind kind = JSON_KIND_BOOLEAN;
    const char *after;
    if (first == 't') {
        after = word_end(at, parse->end, "true");
    } else if (first == 'f') {
        after = word_end(at, parse->end, "false");
    } else if (first == 'n') {
        kind = JSON_KIND_NULL;
        after = word_end(at, parse->end, "null");
    } else {
        kind = JSON_KIND_NUMBER;
        after = number_end(at, parse->end);
    }
    if (after)
        *token = (JsonToken){ at, (uint32_t)(after - at), kind, 0, 1 };
    return after;
}

/* ---- Arrays and objects ---- */

static bool grow_tokens(JsonCursor *parse)
{
    JsonParser *parser = parse->parser;
    size_t capacity = parser->capacity ? 2 * parser->capacity : 64;
    JsonToken *tokens = realloc(parser->tokens, capacity * sizeof *tokens);
    if (!tokens) {
        parse->failure = JSON_NO_MEMORY;
        return false;
    }
    parser->tokens = tokens;
    parser->capacity = capacity;
    return true;
}

/* NULL when memory runs out. The token moves when another is added. */
static inline JsonToken *add_token(JsonCursor *parse)
{
    if (parse->count == parse->parser->capacity && !grow_tokens(parse))
        return NULL;
    return &parse->parser->tokens[parse->count++];
}

/* Reads on past the colon and the white space after it. */
ALWAYS_INLINE const char *read_key(JsonCursor *parse, const char *at)
{
    JsonToken *token = add_token(parse);
    if (!token || peek(at, parse->end) != '"' || !(at = read_string(parse, at, token)))
        return NULL;
    at = skip_space(at, parse->end);
    return peek(at, parse->end) == ':' ? skip_space(at + 1, parse->end) : NULL;
}

static const char *read_container(JsonCursor *parse, const char *start, size_t depth);

/* Reads on past the white space after it. */
ALWAYS_INLINE const char *read_value(JsonCursor *parse, const char *at, size_t depth)
{
    JsonToken *token = add_token(parse);
    if (!token)
        return NULL;
    char first = peek(at, parse->end);
    at = first == '{' || first == '[' ? read_container(parse, at, depth + 1)
                                      : read_scalar(parse, at, token);
    return at ? skip_space(at, parse->end) : NULL;
}

/* Fills the newest token. */
static const char *read_container(JsonCursor *parse, const char *start, size_t depth)
{
    if (depth > DEEPEST_JSON) {
        parse->failure = JSON_TOO_DEEP;
        return NULL;
    }
    const char *end = parse->end;
    size_t own = parse->count - 1;
    bool is_object = *start == '{';
    const char *at = skip_space(start + 1, end);
    uint32_t count = 0;
    for (; peek(at, end) != (is_object ? '}' : ']'); count++) {
        if (count > 0) {
            if (peek(at, end) != ',')
                return NULL;
            at = skip_space(at + 1, end);
        }
        if ((is_object && !(at = read_key(parse, at))) || !(at = read_value(parse, at, depth)))
            return NULL;
    }
    parse->parser->tokens[own] = (JsonToken){ start, (uint32_t)(at + 1 - start),
                                              is_object ? JSON_KIND_OBJECT : JSON_KIND_ARRAY, count,
                                              (uint32_t)(parse->count - own) };
    return at + 1;
}

JsonStatus json_parse(JsonParser *parser, const char *text, size_t length)
{
    if (length == 0)
        return JSON_MALFORMED;
    JsonCursor parse = { .parser = parser, .end = text + length, .failure = JSON_MALFORMED };
    parser->rest = read_value(&parse, skip_space(text, parse.end), 0);
    if (!parser->rest)
        return parse.failure;
    if (parse.longest_escaped > parser->room) {
        char *unescaped = realloc(parser->unescaped, parse.longest_escaped);
        if (!unescaped)
            return JSON_NO_MEMORY;
        parser->unescaped = unescaped;
        parser->room = parse.longest_escaped;
    }
    return JSON_PARSED;
}

void json_parser_free(JsonParser *parser)
{
    free(parser->tokens);
    free(parser->unescaped);
    *parser = (JsonParser){ 0 };
}
