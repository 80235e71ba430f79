/* property.h - the sets of characters that Java's \p{...} names. */
#pragma once

#include "base/buffer.h"

/* Appends the set as it would stand between PCRE2's brackets. With `unicode`, which is Java's (?U),
 * the POSIX names reach beyond ASCII. False for a name that Java does not know. */
bool regex_add_property(Buffer *out, const char *name, bool unicode);
