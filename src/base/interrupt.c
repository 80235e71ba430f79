#include "base/interrupt.h"

#include <errno.h>

enum {
    WAKE_MILLISECONDS = 100 /* A request from another thread leaves this one asleep. */
};

void interrupt_request(Client *client, int signal_number)
{
    atomic_store(&client->interrupted_by, signal_number);
}

void interrupt_clear(void)
{
    atomic_store(&client_current()->interrupted_by, 0);
}

int interrupt_signal(void)
{
    return atomic_load(&client_current()->interrupted_by);
}

bool interrupt_check(Error *err)
{
    return !interrupt_signal() || error_set(err, ERROR_INTERRUPTED, NOWHERE, "interrupted");
}

bool descriptor_await(int fd, short event, Error *err)
{
    struct pollfd watched = { .fd = fd, .events = event };
    while (interrupt_check(err)) {
        int ready = poll(&watched, 1, WAKE_MILLISECONDS);
        if (ready > 0)
            return true;
        if (ready < 0 && errno != EINTR)
            return error_system(err, "cannot wait for a pipe");
    }
    return false;
}
