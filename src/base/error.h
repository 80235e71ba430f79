/* error.h - a failure, worded for the user.
 * The function that meets a failure words it and returns false or NULL; its callers release what
 * they hold and pass it up. The first failure sticks, so clean-up cannot hide the cause. An Error
 * needs no memory of its own, starts out zeroed, and belongs to one thread at a time. */
#pragma once

#include "base/source.h"

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef enum ErrorKind {
    ERROR_NONE,
    ERROR_RUN,         /* Data, files or the machine let us down. */
    ERROR_SCRIPT,      /* A mistake in the script. */
    ERROR_USAGE,       /* A mistake on the command line. */
    ERROR_INTERRUPTED, /* A signal, or the failure of another thread, asked us to stop. */
    ERROR_PIPE_CLOSED, /* Nobody reads standard output any more: end quietly. */
} ErrorKind;

typedef struct Error {
    ErrorKind kind;
    bool by_system; /* Memory or a system call failed, so the input is not to blame. */
    Span where;
    char message[512]; /* One line, in lower case and with no full stop. */
    char detail[2048]; /* Facts, in sentences. */
    char hint[512];    /* The likely repair, in sentences. */
} Error;

/* Each records a failure unless one is recorded already, and returns false. */
bool error_setv(Error *err, ErrorKind kind, Span where, const char *format, va_list args)
    PRINTF_LIKE(4, 0);
bool error_set(Error *err, ErrorKind kind, Span where, const char *format, ...) PRINTF_LIKE(4, 5);
bool error_script(Error *err, Span where, const char *format, ...) PRINTF_LIKE(3, 4);
bool error_run(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
bool error_system(Error *err, const char *format, ...)
    PRINTF_LIKE(2, 3); /* Appends errno's text. */

static inline bool error_no_memory(Error *err)
{
    err->by_system |= err->kind == ERROR_NONE;
    error_run(err, "out of memory");
    return false;
}

/* Each fills in its part if that is still empty, and returns false. */
bool error_detail(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
bool error_hint(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
bool error_locate(Error *err, Span where);

void error_clear(Error *err);
void error_print(FILE *out, const Error *err, bool colour);
/* Prints "label: ". `colour` is a terminal's code, such as "1;31", or NULL. */
void print_label(FILE *out, const char *label, const char *colour);

static inline bool error_failed(const Error *err)
{
    return err->kind != ERROR_NONE;
}
