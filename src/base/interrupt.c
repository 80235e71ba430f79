#include "base/interrupt.h"

#include <errno.h>

enum {
    WAKE_MILLISECONDS = 100 /* A request from another thread leaves this one asleep. */
};

void interrupt_request(Client *client, int signal_number)
{
    atomic_store(&client->interrupted_by, signal_number);
}

int interrupt_signal(void)
{
    return atomic_load(&client_current()->interrupted_by);
}

bool interrupt_check(Error *err)
{
    return !interrupt_signal() || error_set(err, ERROR_INTERRUPTED, NOWHERE, "interrupted");
}

int descriptor_poll(int fd, short event, Error *err)
{
    if (!interrupt_check(err))
        return -1;
    int ready = poll(&(struct pollfd){ .fd = fd, .events = event }, 1, WAKE_MILLISECONDS);
    if (ready >= 0 || errno == EINTR)
        return ready > 0;
    error_system(err, "cannot wait for a pipe");
    return -1;
}

bool descriptor_await(int fd, short event, Error *err)
{
    int ready = 0;
    while (!ready)
        ready = descriptor_poll(fd, event, err);
    return ready > 0;
}
