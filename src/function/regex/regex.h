/* regex.h - Java's regular expressions, run by PCRE2.
 * Compile, start on a text, then step from match to match. Bytes that are not UTF-8 match as U+FFFD
 * would, and come back unchanged. A Regex belongs to one thread at a time. */
#pragma once

#include "base/error.h"
#include "value/value.h"

/* A search that passes either limit fails the run; it never counts as "no match". */
#define MOST_REGEX_STEPS 100000000u
#define MOST_REGEX_STACK (16 * MIB)
#define LONGEST_PATTERN (1 * MIB)

typedef struct Regex Regex;

typedef enum RegexUse {
    REGEX_FIND,  /* A match may lie anywhere. */
    REGEX_WHOLE, /* It must cover the text. */
    REGEX_TEST,  /* The same, for regex_test alone. */
} RegexUse;

/* The failure is an ERROR_SCRIPT exactly when the pattern is malformed. The caller owns the result.
 */
Regex *regex_new(Value pattern, RegexUse use, Error *err);
void regex_free(Regex *regex); /* Accepts NULL. */

bool regex_test(Regex *regex, Value text, Error *err); /* Whether there is a match. */

bool regex_start(Regex *regex, Value text, Error *err); /* Borrows the text. */
bool regex_next(Regex *regex, Error *err);              /* False after the last, or on failure. */

size_t regex_group_count(const Regex *regex);
int regex_group_number(const Regex *regex, const char *name, size_t length); /* Or below zero. */

/* A slice of the text, for the latest match; group 0 is all of it. Null for a group that does not
 * exist or took no part. */
Value regex_group(const Regex *regex, size_t group);
