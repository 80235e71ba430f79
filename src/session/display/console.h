/* console.h - a session's results and reports as text, and how text looks on a terminal. */
#pragma once

#include "base/client.h"

#define ERASE_LINE "\r\033[K"

typedef struct DisplayStyle {
    size_t width; /* In columns; SIZE_MAX where there is no terminal. */
    bool colour;
} DisplayStyle;

enum {
    USUAL_WIDTH = 80 /* For where a width is needed and none is known. */
};

#define STYLE_STRONG "1"
#define STYLE_FAINT "2"
#define STYLE_BAR "36"

DisplayStyle console_look(int fd);
bool console_takes_escapes(int fd); /* Whether it is a terminal that can move its cursor. */

bool console_flush(Buffer *out, Error *err); /* Writes `out` as results, and frees it. */

/* For code that prints to a FILE. `out` has all of it after fclose. NULL when memory runs out. */
FILE *buffer_stream(Buffer *out);

/* These two write reports. */
void console_report(const Error *err);
void console_notice(const char *format, ...) PRINTF_LIKE(1, 2);

/* These take text that terminal_escape has made safe. */
size_t text_width(const char *text);
/* Adds exactly `width` columns: padded, or cut with an ellipsis. */
void add_fitted(Buffer *out, const char *text, size_t width, bool to_the_right);
void add_repeated(Buffer *out, const char *text, size_t times);
void add_style(Buffer *out, DisplayStyle look, const char *style); /* NULL returns to plain text. */
