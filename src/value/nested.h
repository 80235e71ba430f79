/* nested.h - reading the text of a tuple, bag or map, one level at a time.
 * The members come back as bytearrays that point into the text, for a cast to convert in turn. */
#pragma once

#include "runtime/context.h"
#include "value/schema.h"

/* `shape` is a tuple, bag or map; tuples are padded or trimmed to its width, if it has one.
 * Null when the text is malformed or deeper than DEEPEST_VALUE, and on failure. `*skipped` tells
 * whether stray text outside the brackets was passed over. */
Value nested_parse(Context *context, const char *text, size_t length, const Field *shape,
                   bool *skipped);

/* A map of these keys and values, rearranged in place so that a repeated key keeps its first place
 * and its last value. Null on failure. */
Value map_without_repeats(Context *context, Value *keys_and_values, size_t pairs);
