/* source.h - places in the text that the user wrote. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct Source Source;

/* A range of a Source, as it stood before parameters and macros were expanded. */
typedef struct Span {
    const Source *source; /* NULL when the place is unknown. */
    uint32_t offset;
    uint32_t length;
} Span;

#define NOWHERE ((Span){ 0 })

/* Lives as long as the interpreter, because plans and errors point into it. */
struct Source {
    const char *name;
    const char *text;
    size_t length;
    size_t lines_before; /* Lines that earlier statements at the prompt have used up. */
    Span entered_at;     /* The IMPORT, run or macro call that led here, if any. */
    const char *entered; /* Says which, as in "in the macro called". */
};

/* Both count from 1; a column counts characters. */
size_t span_line(Span span);
size_t span_column(Span span);

/* From the start of `first` to the end of `last`; just `first` when their sources differ. */
Span span_join(Span first, Span last);

/* Prints "name:line:column: ", or "trotter: " for an unknown place. */
void span_print_place(FILE *out, Span span);
/* Prints the line, with a caret under the span. */
void span_print_excerpt(FILE *out, Span span);
