/* Python's own handler only sets a flag, which nothing reads until the library returns. */
#include "engine.h"

#include <signal.h>
#include <stdatomic.h>

enum {
    MOST_WATCHED = 64 /* Several are at work only where they read each other's relations. */
};

static _Atomic(TrSession *) watched[MOST_WATCHED];
static size_t watched_count;
static atomic_int handlers_running;
static struct sigaction previous;

static void cancel_watched(int number, siginfo_t *info, void *context)
{
    /* First, so that Python knows of the signal by the time a cancelled call returns. */
    if (previous.sa_flags & SA_SIGINFO)
        previous.sa_sigaction(number, info, context);
    else
        previous.sa_handler(number);
    handlers_running++;
    for (size_t i = 0; i < MOST_WATCHED; i++) {
        TrSession *session = watched[i];
        if (session)
            tr_cancel(session, number);
    }
    handlers_running--;
}

static bool replace(TrSession *old, TrSession *new)
{
    for (size_t i = 0; i < MOST_WATCHED; i++) {
        if (watched[i] == old) {
            watched[i] = new;
            return true;
        }
    }
    return false;
}

void py_watch_ctrl_c(TrSession *session)
{
    struct sigaction now;
    if (!replace(NULL, session) || watched_count++ || sigaction(SIGINT, NULL, &now) != 0 ||
        now.sa_handler == SIG_IGN || now.sa_handler == SIG_DFL ||
        now.sa_sigaction == cancel_watched)
        return;
    previous = now;
    now.sa_sigaction = cancel_watched;
    now.sa_flags |= SA_SIGINFO;
    sigaction(SIGINT, &now, NULL);
}

void py_ignore_ctrl_c(TrSession *session)
{
    struct sigaction now;
    if (replace(session, NULL) && --watched_count == 0 && sigaction(SIGINT, NULL, &now) == 0 &&
        now.sa_sigaction == cancel_watched)
        sigaction(SIGINT, &previous, NULL);
    while (handlers_running) /* One on another thread may still hold the session. */
        continue;
}
