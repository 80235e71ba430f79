#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    /* A plugin that never returns cannot heed the request, so this many more end the process. */
    UNHEEDED_INTERRUPTS = 4
};

static _Atomic(TrSession *) session_to_cancel;
static atomic_int pending;

static void request_stop(int signal_number)
{
    static atomic_int unheeded;
    if (!pending)
        unheeded = 0;
    else if (signal_number == SIGINT && ++unheeded == UNHEEDED_INTERRUPTS)
        signals_die_by(SIGINT);
    /* The prompt survives SIGINT, so that one must not hide the others. */
    if (!pending || signal_number != SIGINT)
        pending = signal_number;
    TrSession *session = session_to_cancel;
    if (session)
        tr_cancel(session, pending);
}

int signals_pending(void)
{
    return pending;
}

void signals_forget_interrupt(void)
{
    if (!atomic_compare_exchange_strong(&pending, &(int){ SIGINT }, 0))
        return;
    tr_resume(session_to_cancel);
    if (pending) /* Another came meanwhile. */
        tr_cancel(session_to_cancel, pending);
}

void signals_detach(void)
{
    session_to_cancel = NULL;
}

void signals_catch(TrSession *session)
{
    session_to_cancel = session;
    static const int stopping[] = { SIGINT, SIGTERM, SIGHUP };
    for (size_t i = 0; i < sizeof stopping / sizeof *stopping; i++) {
        struct sigaction inherited;
        sigaction(stopping[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) /* As under nohup. */
            sigaction(stopping[i], &(struct sigaction){ .sa_handler = request_stop }, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* Ignored, it would lose the statuses of our children. */
}

void signals_die_by(int signal_number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(signal_number);
    _exit(128 + signal_number);
}
