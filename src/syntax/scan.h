/* scan.h - the shapes of text: each function finds where one of them ends.
 * A text ends at its first NUL. A function that finds nothing of its shape returns `at`. */
#pragma once

const char *scan_gap(const char *at);      /* Blanks, line ends and comments. */
const char *scan_line_gap(const char *at); /* Blanks and comments between a command's words. */

/* Returns a TK_ kind, or 0 at the end. Every word is a TK_NAME. A string stops at its line's end,
 * and a comment that is never closed is a token. */
int scan_token(const char *at, const char **end);

const char *scan_quoted(const char *at);    /* In any of the three quotes, over any line ends. */
const char *scan_word(const char *at);      /* One of a command's words. */
const char *scan_parameter(const char *at); /* The name of a parameter. */
const char *scan_reference(const char *at); /* $name or ${name} */

/* A parameter's value without quotes, up to a comment or its line's end. */
const char *scan_directive_value(const char *at);
const char *scan_file_value(const char *at);
