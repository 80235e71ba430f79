/* All but the last two functions may run in a signal handler, on any thread, when the heap is
 * corrupt. */
#include "cli/crash.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <trotter/trotter.h>
#include <unistd.h>

enum {
    STATUS_RUN_FAILED = 2,
    SIGNAL_STACK_SIZE = 65536,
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

static struct sigaction inherited[sizeof fatals / sizeof *fatals]; /* Such as a sanitizer's. */

/* 0 once it ends of its own accord. A child that a plugin forks may end as it likes. */
static _Atomic pid_t watched_process;

static void report_crash(const char *what)
{
    /* The first thread to get here ends the process. */
    static atomic_flag reporting = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&reporting))
        pause();
    tr_report_crash(STDERR_FILENO, what);
}

static void on_fatal_signal(int signal_number)
{
    size_t which = 0;
    while (fatals[which].signal_number != signal_number)
        which++;
    if (getpid() == watched_process)
        report_crash(fatals[which].what);
    /* Delivered when this returns, so that a core dump shows the faulty frame. */
    sigaction(signal_number, &inherited[which], NULL);
    raise(signal_number);
}

static void on_exit_call(void)
{
    if (getpid() != watched_process)
        return;
    report_crash("called exit, where it should call tr_fail");
    _exit(STATUS_RUN_FAILED);
}

/* Plugins link to this in place of the C library's. An atexit handler would not do: it runs once,
 * so the second of two threads that call exit would end the process in silence, with its status. */
__attribute__((visibility("default"))) void exit(int status)
{
    on_exit_call();
    void (*usual)(int);
    *(void **)&usual = dlsym(RTLD_NEXT, "exit");
    usual(status);
    _exit(status);
}

void crashes_catch(void)
{
    /* The handler needs a stack of its own to report an overflow. The engine's threads have one. */
    static char room[SIGNAL_STACK_SIZE];
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof room }, NULL);

    struct sigaction action = { .sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK };
    watched_process = getpid();
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof fatals / sizeof *fatals; i++)
        sigaction(fatals[i].signal_number, &action, &inherited[i]);
    atexit(on_exit_call); /* For the C library's own calls, as in errx. */
}

void crashes_allow_exit(void)
{
    watched_process = 0;
}
