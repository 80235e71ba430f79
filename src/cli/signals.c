#include "cli/signals.h"

#include "base/bytes.h"
#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    /* A plugin that never returns cannot heed the request, so this many more end the process. */
    UNHEEDED_INTERRUPTS = 4
};

static Client *addressee;

static void request_stop(int signal_number)
{
    static atomic_int unheeded;
    int pending = atomic_load(&addressee->interrupted_by);
    if (!pending)
        atomic_store(&unheeded, 0);
    else if (signal_number == SIGINT && atomic_fetch_add(&unheeded, 1) + 1 == UNHEEDED_INTERRUPTS)
        signals_die_by(SIGINT);
    /* The prompt survives SIGINT, so that one must not hide the others. */
    if (!pending || signal_number != SIGINT)
        interrupt_request(addressee, signal_number);
}

void signals_catch(Client *client)
{
    addressee = client;
    static const int stopping[] = { SIGINT, SIGTERM, SIGHUP };
    for (size_t i = 0; i < COUNT_OF(stopping); i++) {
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
