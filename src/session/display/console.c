#include "session/display/console.h"

#include "base/terminal.h"
#include "session/display/log.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <unistr.h>
#include <uniwidth.h>

bool console_takes_escapes(int fd)
{
    const char *kind = getenv("TERM");
    return isatty(fd) && !(kind && strcmp(kind, "dumb") == 0);
}

DisplayStyle console_look(int fd)
{
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        return (DisplayStyle){ .width = SIZE_MAX };
    const char *no_colour = getenv("NO_COLOR");
    return (DisplayStyle){ .width = size.ws_col ? size.ws_col : USUAL_WIDTH,
                           .colour = console_takes_escapes(fd) && !(no_colour && *no_colour) };
}

bool console_flush(Buffer *out, Error *err)
{
    bool written = out->failed ? error_no_memory(err) : client_write(out->bytes, out->length, err);
    buffer_free(out);
    return written;
}

static ssize_t add_to_buffer(void *buffer, const char *bytes, size_t length)
{
    buffer_add(buffer, bytes, length);
    return (ssize_t)length;
}

FILE *buffer_stream(Buffer *out)
{
    return fopencookie(out, "w", (cookie_io_functions_t){ .write = add_to_buffer });
}

void console_report(const Error *err)
{
    const Client *client = client_current();
    if (err->kind == ERROR_PIPE_CLOSED)
        return;
    error_print(client->report_stream, err, console_look(client->reports.fd).colour);
    if (client->log)
        error_print(client->log, err, false);
}

void console_notice(const char *format, ...)
{
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (console_takes_escapes(client_current()->reports.fd))
        fputs(ERASE_LINE, client_current()->report_stream); /* The progress bar may be there. */
    fputs("trotter: ", client_current()->report_stream);
    terminal_print(client_current()->report_stream, text);
    fputc('\n', client_current()->report_stream);
    log_line("%s", text);
}

size_t text_width(const char *text)
{
    return (size_t)u8_strwidth((const uint8_t *)text, "UTF-8");
}

/* Adds the characters that fit in `width`, and returns the columns that they take. */
static size_t add_start(Buffer *out, const char *text, size_t width)
{
    const uint8_t *end = (const uint8_t *)text;
    size_t used = 0;
    ucs4_t code;
    for (const uint8_t *next; (next = u8_next(&code, end)); end = next) {
        int columns = uc_width(code, "UTF-8");
        size_t needed = used + (columns > 0 ? (size_t)columns : 0);
        if (needed > width)
            break;
        used = needed;
    }
    buffer_add(out, text, (size_t)((const char *)end - text));
    return used;
}

void add_fitted(Buffer *out, const char *text, size_t width, bool to_the_right)
{
    size_t needed = text_width(text);
    if (needed <= width) {
        add_repeated(out, " ", to_the_right ? width - needed : 0);
        buffer_add_text(out, text);
        add_repeated(out, " ", to_the_right ? 0 : width - needed);
    } else if (width > 0) {
        size_t used = add_start(out, text, width - 1);
        buffer_add_text(out, "…");
        add_repeated(out, " ", width - 1 - used);
    }
}

void add_repeated(Buffer *out, const char *text, size_t times)
{
    for (size_t i = 0; i < times; i++)
        buffer_add_text(out, text);
}

void add_style(Buffer *out, DisplayStyle look, const char *style)
{
    if (look.colour)
        buffer_printf(out, "\033[%sm", style ? style : "0");
}
