/* json.h - parses one JSON value into a flat list of tokens that point into its text.
 *
 *     {"a":1.50,"b":["x"]}     object(2)  "a"  1.50  "b"  array(1)  "x"
 *
 * Nothing is converted, so a number keeps its spelling and a value can be traced to its line.
 * Beyond RFC 8259 it takes what programs often write: NaN and Infinity, and inside a string,
 * control characters and bytes that are not UTF-8. It reads nothing outside the text.
 * A JsonParser belongs to one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    DEEPEST_JSON = 200
};

typedef enum JsonKind {
    JSON_KIND_NULL,
    JSON_KIND_BOOLEAN,
    JSON_KIND_NUMBER,
    JSON_KIND_STRING,
    JSON_KIND_ESCAPED, /* A string that has escapes. */
    JSON_KIND_ARRAY,   /* Its items follow it. */
    JSON_KIND_OBJECT,  /* A key and a value follow it for each member. */
} JsonKind;

typedef struct JsonToken {
    const char *text; /* As it is spelled, but for a string's quotes. */
    uint32_t length;
    JsonKind kind;
    uint32_t count; /* Of an array's items or an object's members. */
    uint32_t span;  /* The tokens that the value takes, with this one. */
} JsonToken;

typedef enum JsonStatus {
    JSON_PARSED,
    JSON_MALFORMED,
    JSON_TOO_DEEP,
    JSON_NO_MEMORY,
} JsonStatus;

/* Zeroed, it is ready for use. It keeps its memory from one text to the next. */
typedef struct JsonParser {
    JsonToken *tokens; /* The first is the whole value. They last until the next parse. */
    const char *rest;  /* What follows the value and the white space after it. */
    size_t capacity;
    char *unescaped; /* Has room for the longest string with escapes. */
    size_t room;
} JsonParser;

/* Parses the value that `text` starts with. `length` must be below 4 GiB. */
JsonStatus json_parse(JsonParser *parser, const char *text, size_t length);
void json_parser_free(JsonParser *parser);

/* The content of a JSON_KIND_ESCAPED token, lent until the next call. Half a surrogate pair, as in
 * a text that was cut short, becomes "?", as it does in Java. */
const char *json_unescape(JsonParser *parser, const JsonToken *token, size_t *length);

/* The token after a value and all that it holds. */
static inline const JsonToken *json_after(const JsonToken *value)
{
    return value + value->span;
}
