/* signature.h - what a function takes and returns, read from the text in its descriptor.
 *
 *     text:chararray, start:int?      `?` makes a parameter optional
 *     any...                          `...` stands for one or more, and `?...` for any number
 * */
#pragma once

#include "base/guarded.h"
#include "value/schema.h"

#define TYPE_ANY TR_NULL

typedef struct Signature {
    const Field *params;
    size_t count;
    size_t least; /* The fewest arguments that it accepts, */
    size_t most;  /* and the most; SIZE_MAX when the last parameter repeats. */
} Signature;

bool signature_parse(const char *takes, GuardedArena *arena, Signature *signature, Error *err);
bool signature_parse_result(const char *returns, GuardedArena *arena, Field *result, Error *err);

/* The parameter for an argument below `most`. */
static inline const Field *signature_param(const Signature *signature, size_t index)
{
    return &signature->params[size_min(index, signature->count - 1)];
}
