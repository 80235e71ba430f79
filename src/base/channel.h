/* channel.h - bytes to and from a child process, over pipes whose own ends never block.
 * Every wait gives up on an interrupt. A Channel belongs to one thread at a time. */
#pragma once

#include "base/child.h"

typedef struct Channel {
    const char *peer; /* What messages call the other side. */
    /* If set, waits end when this child exits, even if a process that it started holds a pipe
     * open. */
    const Child *child;
    int to_child; /* Each may be -1. */
    int from_child;
} Channel;

/* If the other side has stopped listening, this closes `to_child` and succeeds. */
bool channel_send(Channel *channel, const void *bytes, size_t length, Error *err);
/* Waits for some bytes, and returns how many; 0 at the end, and -1 on failure. */
ssize_t channel_receive(Channel *channel, void *bytes, size_t room, Error *err);
void channel_close(Channel *channel);
