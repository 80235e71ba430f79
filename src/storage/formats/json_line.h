/* json_line.h - taking apart one line of JSON.
 *
 * jansson keeps neither a number's spelling nor an integer past 64 bits, and a bad value must be
 * traced to its line. So it is given an outline of the line, in which each scalar without escapes
 * is replaced by its offset, and each inner container is wrapped with its two ends:
 *
 *     {"a":1.50,"b":["x","\n"]}     becomes     {"a": 5 ,"b":[14,[ 15 ,"\n"],24]}
 *
 * A line must be followed by its line end and by BUFFER_SLACK readable bytes, as in a chunk. */
#ifndef TROTTER_STORAGE_JSON_LINE_H
#define TROTTER_STORAGE_JSON_LINE_H

#include "value/context.h"

#include <jansson.h>

/* Zeroed, it is ready for use. What it lends lasts until the next line is parsed. */
typedef struct JsonLine {
    const char *text;
    const char *rest; /* What follows the object. */
    bool disguised;   /* It has bytes that are not UTF-8, which jansson would refuse. */
    bool too_deep;    /* For DEEPEST_VALUE. */
    Buffer outline;
    Arena arena; /* jansson's. */
} JsonLine;

/* Any JSON, as a tree that lives in `arena`. NULL if it is malformed, and on failure. */
json_t *json_parse_in(Arena *arena, const Buffer *text, Error *err);

/* The line's object. NULL if it is none, and after failing the context. */
json_t *json_line_parse(JsonLine *line, Value record, Context *context);
void json_line_free(JsonLine *line);

/* The array or object that a member of the outline stands for, or NULL. */
json_t *json_line_container(const json_t *member);
/* Any member as a bytearray: a string's content, or else its spelling. JSON's null is null. */
Value json_line_text(const JsonLine *line, const json_t *member, Context *context);
Value json_line_key(const JsonLine *line, const char *key, Context *context); /* A chararray. */

/* The fast path, for an object of scalars with no escapes. It calls `take` for each member, with
 * the values that json_line_key and json_line_text would give. False, perhaps after some calls, for
 * any other line. */
typedef void JsonTake(void *self, Value key, Value value);
bool json_line_read_flat(Value record, JsonTake *take, void *self);

#endif
