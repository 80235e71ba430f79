/* options.h - a constructor's arguments of the form 'name=value'.
 * Check them once in `open`, then look each up where it is needed. Values last as long as the call.
 */
#pragma once

#include <trotter/udf.h>

/* Fails the call for an option that has no "=", is repeated, or is not among the `names`, which
 * have blanks between them. */
bool options_check(TrCall *call, const char *names);

const char *option_text(const TrCall *call, const char *name); /* NULL if it is not given. */

/* These leave `*value` alone if the option is not given, and fail the call for a bad one. */
bool option_boolean(TrCall *call, const char *name, bool *value);
bool option_number(TrCall *call, const char *name, int64_t least, int64_t most, int64_t *value);
/* The place of the value, in any letter case, among `choices`, which have blanks between them. */
bool option_choice(TrCall *call, const char *name, const char *choices, size_t *value);
