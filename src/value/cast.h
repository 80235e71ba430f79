/* cast.h - converting values from one type to another.
 * A cast goes by the tag that it finds, as an untyped field may hold anything. What cannot be
 * converted becomes null and is counted against `where`. A cast to bytearray changes nothing, and
 * one to chararray takes any value. The result may share memory with what was cast.
 * A tuple of another width than its new type becomes null, as in Pig, but tuples that are read
 * from text or lie in a bag are padded or trimmed, as rows are. */
#pragma once

#include "runtime/context.h"
#include "value/schema.h"

/* Whether a script may write this cast. */
bool cast_is_allowed(const Field *from, const Field *to);

/* Whether a cast would change nothing. */
bool value_conforms(Value value, const Field *to);

Value value_cast(Context *context, Value value, const Field *to, Span where);
/* Any value as a chararray, as STORE prints it. Null stays null. */
Value value_as_text(Context *context, Value value);

typedef enum CastMode {
    CAST_WRITTEN,
    CAST_IMPLICIT,  /* To int or long, and the script does not write it: a lost fraction is counted.
                     */
    CAST_TENTATIVE, /* To a plain number. It counts nothing, and gives null unless either other mode
                     * is sure to give this value and count nothing. */
} CastMode;

/* Sets out[r] to the cast of in[r] for each r in `rows`. `out` may be `in`. */
void column_cast(Context *context, const Value *in, const uint16_t *rows, size_t count,
                 const Field *to, Span where, CastMode mode, Value *out);
