/* parameters.h - $name, %declare and %default.
 * Substitution is textual. It reaches into strings, but not into comments, nor into a macro's body
 * before the macro is called. */
#pragma once

#include "syntax/script.h"
#include "syntax/text.h"

/* Adds a parameter to the reader, or replaces it. Borrows the texts. `empty_part` is what
 * text_empty_part says of the value. */
void parameters_define(ScriptReader *reader, const char *name, const char *value,
                       const char *empty_part);

/* `written` ends in a NUL and stands at `where` in its source. Its directives change the reader's
 * parameters. Its length, and that of each value put in, is taken from `*room`. */
bool parameters_substitute(ScriptReader *reader, const char *written, Span where, size_t *room,
                           Text *out, Error *err);
