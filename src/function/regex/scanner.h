/* scanner.h - the characters and escapes of a Java pattern, for the translator.
 * \Q...\E and the blanks and comments of (?x) are dealt with here. */
#pragma once

#include "function/builtins/utf8.h"

/* One bit for each letter of FLAG_LETTERS, in that order. */
#define FLAG_LETTERS "idmsuxU"
enum {
    FLAG_CASELESS = 1,
    FLAG_UNIX_LINES = 2,
    FLAG_MULTILINE = 4,
    FLAG_DOT_ALL = 8,
    FLAG_UNICODE_CASE = 16,
    FLAG_COMMENTS = 32,
    FLAG_UNICODE_SETS = 64,
};

enum {
    QUOTED = 1 << 24, /* Added to a character between \Q and \E, so that it equals no syntax. */
    PATTERN_END = 1 << 25,
    NOT_A_CHARACTER = 1 << 26,
};

typedef struct Scanner {
    const char *text;
    size_t length;
    size_t at;
    bool quoting;
    unsigned flags;
    const char *fault; /* After the first, the pattern reads as ended. */
} Scanner;

void scanner_fail(Scanner *scanner, const char *fault);

ucs4_t scanner_peek(Scanner *scanner);
ucs4_t scanner_next(Scanner *scanner);
bool scanner_accept(Scanner *scanner, const char *syntax); /* Takes all of it or nothing. */

/* Copies the ASCII name before `close` and passes over both; false if there is no such name. */
bool scanner_name(Scanner *scanner, char close, char *name, size_t room);

/* These follow a backslash, and take nothing when the escape is of another kind. */
ucs4_t scanner_escaped_character(Scanner *scanner); /* Or NOT_A_CHARACTER. */
/* Appends a set such as \d as it would stand between brackets, and says if it is to be negated. */
bool scanner_escaped_set(Scanner *scanner, Buffer *members, bool *negated);
