/* All but the last two functions may run in a signal handler, on any thread, with the heap in
 * ruins. */
#include "cli/crash.h"

#include "format/store.h"
#include "function/call.h"
#include "runtime/settings.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    STATUS_RUN_FAILED = 2
};

typedef struct Fatal {
    int signal_number;
    const char *what;
} Fatal;

static const Fatal fatals[] = {
    { SIGSEGV, "crashed with a bad memory access or a stack overflow" },
    { SIGBUS, "crashed with a bus error" },
    { SIGFPE, "crashed with an arithmetic fault, such as a division by zero" },
    { SIGILL, "crashed with an illegal instruction" },
    { SIGTRAP, "crashed with a trap" },
    { SIGABRT, "crashed with an abort, such as a failed assertion or an uncaught exception" },
};

static struct sigaction inherited[COUNT_OF(fatals)]; /* Such as a sanitizer's. */

/* 0 once it ends of its own accord. A child that a plugin forks must leave our output alone. */
static _Atomic pid_t watched_process;

static void say(const char *text)
{
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

static void say_coordinate(size_t number)
{
    char digits[24] = { 0 };
    char *start = digits + sizeof digits - 1;
    for (; number; number /= 10)
        *--start = (char)('0' + number % 10);
    say(":");
    say(start);
}

static void say_place(Span where)
{
    say(where.source ? where.source->name : "trotter");
    if (where.source) {
        say_coordinate(span_line(where));
        say_coordinate(span_column(where));
    }
    say(": error: ");
}

static void say_name(const char *before, const char *name, const char *after)
{
    say(before);
    say(name);
    say(after);
}

static void last_words(const char *what)
{
    /* The first thread to get here ends the process. */
    static atomic_flag spoken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&spoken))
        pause();
    stores_abandon();

    const Call *culprit = call_running();
    const char *suspect = call_latest();
    say_place(culprit ? culprit->callee.where : NOWHERE);
    if (culprit)
        say_name(culprit->context ? "function \"" : "loading the plugin \"", culprit->callee.name,
                 "\" ");
    else
        say("a thread ");
    say(what);
    say("\n");
    if (!culprit && suspect)
        say_name("detail: The plugin function that was called last is \"", suspect, "\".\n");
    say("detail: Unfinished output has been removed.\n");
}

static void on_fatal_signal(int signal_number)
{
    size_t which = 0;
    while (fatals[which].signal_number != signal_number)
        which++;
    if (getpid() == watched_process)
        last_words(fatals[which].what);
    /* Delivered when this returns, so that a core dump shows the faulty frame. */
    sigaction(signal_number, &inherited[which], NULL);
    raise(signal_number);
}

static void on_exit_call(void)
{
    /* At an ordinary exit every entry comes here, so that case makes no system call. */
    if (!watched_process || getpid() != watched_process)
        return;
    last_words("called exit, where it should call tr_fail");
    _exit(STATUS_RUN_FAILED);
}

void crashes_catch(void)
{
    struct sigaction action = { .sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK };
    watched_process = getpid();
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(fatals); i++)
        sigaction(fatals[i].signal_number, &action, &inherited[i]);
    /* Threads that call exit at once share the list of handlers, and one that found it empty would
     * end the process in silence. So there is an entry for each, with some for plugins' own. */
    for (size_t i = 0; i < 2 * (size_t)MOST_THREADS; i++)
        atexit(on_exit_call);
}

void crashes_allow_exit(void)
{
    watched_process = 0;
}
