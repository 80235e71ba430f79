/* interrupt.h - a client's request that its session stop the running job.
 * Every loop that can run for long, and every wait, looks at it now and then. */
#pragma once

#include "base/client.h"

#include <poll.h>

/* Safe on any thread and in a signal handler. Commands that are running get `signal_number`. */
void interrupt_request(Client *client, int signal_number);

/* The rest are about the client that this thread works for. */
int interrupt_signal(void);       /* The signal of the request, or 0. */
bool interrupt_check(Error *err); /* True to go on; otherwise fails with ERROR_INTERRUPTED. */

/* Waits for one of poll's events, and gives up on an interrupt. */
bool descriptor_await(int fd, short event, Error *err);
/* The same for a moment only: 1 if it has come, 0 if not, and -1 on failure. */
int descriptor_poll(int fd, short event, Error *err);
