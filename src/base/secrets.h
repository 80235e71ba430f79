/* secrets.h - keeps credentials out of what is shown and saved. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether a property's or a parameter's name says that its value is a secret. */
bool name_is_secret(const char *name, size_t length);

/* Writes stars over a URL's password, the query of a web address, and the value that SET, %declare,
 * %default or "a.name=" gives to a secret's name. The text ends with a NUL, and keeps its length.
 */
char *secrets_mask(char *text);
