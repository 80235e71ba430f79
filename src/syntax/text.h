/* text.h - script text after substitution, which remembers where each part was written. */
#pragma once

#include "base/buffer.h"
#include "base/guarded.h"

/* A range that differs from the source. What lies between two edits is as it was written. */
typedef struct Edit {
    uint32_t offset; /* In the text. */
    uint32_t length;
    Span written;           /* What it replaced. */
    const char *empty_part; /* The empty parameter that it is, or that is a whole part of it. */
} Edit;

typedef struct Text {
    const char *bytes; /* With a NUL after them. */
    size_t length;
    Edit *edits; /* In order. The first is at offset 0, and may be empty. */
    size_t edit_count;
} Text;

Span text_span(const Text *text, const char *start, size_t length);

/* Takes the range as a path. Returns the name of an empty parameter that stands for a whole part
 * of it, as in base/$day, or NULL. */
const char *text_empty_part(const Text *text, const char *start, const char *end);

/* A buffer that is freed with the arena, so that abandoned work cannot leak it. */
Buffer *text_buffer(GuardedArena *arena);

/* A width for "%.*s" that keeps a quotation in a message short, and its characters whole. */
int text_excerpt(const char *bytes, size_t length);
