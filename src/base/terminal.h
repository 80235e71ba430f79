/* terminal.h - showing users' text without letting it command the terminal. */
#pragma once

#include "base/buffer.h"

/* Appends `text` with control characters and bytes that are not UTF-8 spelled as \t, \n or \x1b. */
void terminal_escape(Buffer *out, const char *text, size_t length);

/* Prints a NUL-terminated text likewise, but keeps its line breaks. It needs no memory. */
void terminal_print(FILE *out, const char *text);
