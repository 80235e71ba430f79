/* letters.h - the characters of names, which may be in any script. */
#pragma once

#include <stddef.h>

/* Each gives the bytes of the first UTF-8 character among the `left` at `at`, or 0 if that is not
 * a letter; or for the second, not a letter, a digit, an accent or an underscore. */
size_t letter_length(const char *at, size_t left);
size_t name_character_length(const char *at, size_t left);
