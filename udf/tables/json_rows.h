/* json_rows.h - finds the rows in JSON text: the values at its top, or the items of arrays there.
 * A block is cut after a value at the top, or before a comma of such an array, so its first byte
 * says which it is in. */
#pragma once

#include "common/json.h"

typedef struct JsonRows {
    JsonParser *parser;
    const char *at; /* Where the last row or fault starts, once json_rows_next has returned. */
    const char *next;
    const char *end;
    bool in_array;
    bool after_item;
    JsonStatus status; /* JSON_PARSED until there is a fault. */
} JsonRows;

JsonRows json_rows(JsonParser *parser, const char *text, size_t length, bool starts_file);
/* Parses the next row into parser->tokens. False at the end, and at a fault. */
bool json_rows_next(JsonRows *rows);

size_t json_whole_rows(const char *text, size_t length); /* Where to cut, or 0. */

/* After JSON_MALFORMED: the repair, if the text has something that people often add to JSON. */
const char *json_rows_hint(const JsonRows *rows);
