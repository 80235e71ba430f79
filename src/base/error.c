#include "base/error.h"

#include "base/secrets.h"
#include "base/terminal.h"

#include <errno.h>

bool error_setv(Error *err, ErrorKind kind, Span where, const char *format, va_list args)
{
    if (error_failed(err))
        return false;
    err->kind = kind;
    err->where = where;
    vsnprintf(err->message, sizeof err->message, format, args);
    secrets_mask(err->message);
    return false;
}

bool error_set(Error *err, ErrorKind kind, Span where, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error_setv(err, kind, where, format, args);
    va_end(args);
    return false;
}

bool error_script(Error *err, Span where, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error_setv(err, ERROR_SCRIPT, where, format, args);
    va_end(args);
    return false;
}

bool error_run(Error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error_setv(err, ERROR_RUN, NOWHERE, format, args);
    va_end(args);
    return false;
}

bool error_system(Error *err, const char *format, ...)
{
    int cause = errno;
    char statement[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(statement, sizeof statement, format, args);
    va_end(args);
    err->by_system |= !error_failed(err);
    return error_run(err, "%.440s: %s", statement, strerror(cause));
}

bool error_detail(Error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!err->detail[0])
        vsnprintf(err->detail, sizeof err->detail, format, args);
    va_end(args);
    secrets_mask(err->detail);
    return false;
}

bool error_hint(Error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!err->hint[0])
        vsnprintf(err->hint, sizeof err->hint, format, args);
    va_end(args);
    secrets_mask(err->hint);
    return false;
}

bool error_locate(Error *err, Span where)
{
    if (!err->where.source)
        err->where = where;
    return false;
}

void error_clear(Error *err)
{
    err->kind = ERROR_NONE;
    err->by_system = false;
    err->where = NOWHERE;
    err->message[0] = '\0';
    err->detail[0] = '\0';
    err->hint[0] = '\0';
}

void print_label(FILE *out, const char *label, const char *colour)
{
    if (colour)
        fprintf(out, "\033[%sm%s:\033[0m ", colour, label);
    else
        fprintf(out, "%s: ", label);
}

static void print_part(FILE *out, const char *label, const char *colour, const char *text)
{
    if (!text[0])
        return;
    print_label(out, label, colour);
    terminal_print(out, text);
    fputc('\n', out);
}

void error_print(FILE *out, const Error *err, bool colour)
{
    span_print_place(out, err->where);
    print_part(out, "error", colour ? "1;31" : NULL, err->message);
    span_print_excerpt(out, err->where);
    for (const Source *source = err->where.source; source && source->entered_at.source;
         source = source->entered_at.source) {
        span_print_place(out, source->entered_at);
        fprintf(out, "note: %s here\n", source->entered);
    }
    print_part(out, "detail", colour ? "1" : NULL, err->detail);
    print_part(out, "hint", colour ? "1;36" : NULL, err->hint);
}
