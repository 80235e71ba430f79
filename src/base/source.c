#include "base/source.h"

#include "base/bytes.h"
#include "base/secrets.h"
#include "base/terminal.h"

#include <uniwidth.h>

enum {
    SECRET_REACH = 8192,
    EXCERPT_BEFORE = 100, /* Bytes of a long line that are shown around the span's start. */
    EXCERPT_AFTER = 100,
};

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static bool continues_character(char c)
{
    return (c & 0xC0) == 0x80;
}

static size_t span_start(Span span)
{
    return size_min(span.offset, span.source->length);
}

static size_t line_start(Span span)
{
    size_t at = span_start(span);
    while (at > 0 && !is_line_end(span.source->text[at - 1]))
        at--;
    return at;
}

size_t span_line(Span span)
{
    const Source *source = span.source;
    size_t line = source->lines_before + 1;
    for (size_t at = 0; at < span_start(span); at++) {
        bool starts_crlf =
            source->text[at] == '\r' && at + 1 < source->length && source->text[at + 1] == '\n';
        line += is_line_end(source->text[at]) && !starts_crlf;
    }
    return line;
}

size_t span_column(Span span)
{
    size_t column = 1;
    for (size_t at = line_start(span); at < span_start(span); at++)
        column += !continues_character(span.source->text[at]);
    return column;
}

Span span_join(Span first, Span last)
{
    if (first.source == last.source && last.offset + last.length > first.offset + first.length)
        first.length = last.offset + last.length - first.offset;
    return first;
}

void span_print_place(FILE *out, Span span)
{
    if (!span.source) {
        fputs("trotter: ", out);
        return;
    }
    terminal_print(out, span.source->name);
    fprintf(out, ":%zu:%zu: ", span_line(span), span_column(span));
}

/* Appends a part of a line, a tab as one blank, and returns the columns that it takes. */
static size_t show(Buffer *line, const char *text, size_t length)
{
    size_t start = line->length;
    const char *tab;
    while ((tab = memchr(text, '\t', length))) {
        terminal_escape(line, text, (size_t)(tab - text));
        buffer_add_byte(line, ' ');
        length -= (size_t)(tab + 1 - text);
        text = tab + 1;
    }
    terminal_escape(line, text, length);
    if (line->length == start)
        return 0;
    return (size_t)u8_width((const uint8_t *)line->bytes + start, line->length - start, "UTF-8");
}

void span_print_excerpt(FILE *out, Span span)
{
    if (!span.source)
        return;
    const char *text = span.source->text;
    size_t start = span_start(span);
    size_t from = line_start(span);
    while (from < start && (start - from > EXCERPT_BEFORE || continues_character(text[from])))
        from++;
    size_t to = start;
    while (to < span.source->length && !is_line_end(text[to]) &&
           (to - start < EXCERPT_AFTER || continues_character(text[to])))
        to++;
    size_t end = size_min(start + span.length, to);

    /* What marks a secret may lie outside the excerpt. */
    size_t first = from - size_min(from, SECRET_REACH);
    Buffer near = { 0 };
    buffer_add(&near, text + first, size_min(to + SECRET_REACH, span.source->length) - first);
    buffer_add_byte(&near, '\0');
    if (near.failed) {
        buffer_free(&near);
        return;
    }
    const char *masked = secrets_mask(near.bytes);
    Buffer line = { 0 };
    size_t indent = show(&line, masked + (from - first), start - from);
    size_t width = show(&line, masked + (start - first), end - start);
    show(&line, masked + (end - first), to - end);
    buffer_free(&near);
    /* Without memory the excerpt is left out; the message has named the place already. */
    if (!line.failed) {
        fprintf(out, "%5zu | %s\n      | %*s^", span_line(span), buffer_text(&line), (int)indent,
                "");
        for (size_t i = 1; i < width; i++)
            fputc('~', out);
        fputc('\n', out);
    }
    buffer_free(&line);
}
