/* json_document.h - jansson's trees, for JSON that is not a row, such as a stored schema.
 * Rows are read with base/json.h. */
#ifndef TROTTER_FORMAT_JSON_DOCUMENT_H
#define TROTTER_FORMAT_JSON_DOCUMENT_H

#include "base/arena.h"
#include "base/buffer.h"

#include <jansson.h>

/* The tree lives in `arena`. NULL if the text is malformed, and on failure. */
json_t *json_document_parse(Arena *arena, const Buffer *text, Error *err);

#endif
