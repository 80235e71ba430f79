/* crash_report.c - names the function that crashed. All of it may run in a signal handler, on any
 * thread, with the heap in ruins. */
#include "function/call.h"

#include <unistd.h>

static void say(int fd, const char *text)
{
    ssize_t written = write(fd, text, strlen(text));
    (void)written;
}

static void say_coordinate(int fd, size_t number)
{
    char digits[24] = { 0 };
    char *start = digits + sizeof digits - 1;
    for (; number; number /= 10)
        *--start = (char)('0' + number % 10);
    say(fd, ":");
    say(fd, start);
}

static void say_place(int fd, Span where)
{
    say(fd, where.source ? where.source->name : "trotter");
    if (where.source) {
        say_coordinate(fd, span_line(where));
        say_coordinate(fd, span_column(where));
    }
    say(fd, ": error: ");
}

static void say_name(int fd, const char *before, const char *name, const char *after)
{
    say(fd, before);
    say(fd, name);
    say(fd, after);
}

void call_report_crash(int fd, const char *what)
{
    const Call *culprit = call_running();
    const char *suspect = call_latest();
    say_place(fd, culprit ? culprit->callee.where : NOWHERE);
    if (culprit)
        say_name(fd, culprit->context ? "function \"" : "loading the plugin \"",
                 culprit->callee.name, "\" ");
    else
        say(fd, "a thread ");
    say(fd, what);
    say(fd, "\n");
    if (!culprit && suspect)
        say_name(fd, "detail: The plugin function that was called last is \"", suspect, "\".\n");
}
