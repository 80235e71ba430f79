/* support.h - memory, texts and messages for trotter-flow.
 * What a run reads and plans is needed until it ends, so nothing from here is freed. When memory
 * runs out the process ends, which is as safe as a kill: see state.h. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTS(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum {
    EXIT_JOB_FAILED = 2,
    EXIT_BAD_USAGE = 4,
    EXIT_BAD_TREE = 6,
};

typedef struct FlowDigest {
    char hex[65]; /* SHA-256. */
} FlowDigest;

void *checked_malloc(size_t size);              /* For jansson; the caller frees it. */
void *lasting_array(size_t count, size_t size); /* Zeroed. */
/* Returns an array that holds these `count` items, and has room for one more. */
void *lasting_grow(void *items, size_t count, size_t size);
PRINTS(1) char *lasting_printf(const char *format, ...);
char *lasting_file(const char *path, size_t *length); /* NULL leaves errno. */

/* Replaces the digest with one of itself and the text. Start with a zeroed one. */
void digest_add(FlowDigest *digest, const char *text);

/* Each prints a line on standard error. `place` is a file and line, or NULL for the program. */
void say_at(const char *place, const char *label, const char *format, va_list args);
PRINTS(1) void say(const char *format, ...);
PRINTS(1) bool say_error(const char *format, ...);                           /* Returns false. */
void say_nearest(const char *typed, const char *const *names, size_t count); /* As a hint. */
