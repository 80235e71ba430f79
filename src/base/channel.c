#include "base/channel.h"

#include "base/interrupt.h"

#include <errno.h>
#include <unistd.h>

/* False on failure, and once the child has ended and left the pipe as it was. */
static bool await_pipe(const Channel *channel, int fd, short event, Error *err)
{
    for (bool has_ended = false;; has_ended = channel->child && child_has_ended(channel->child)) {
        int ready = descriptor_poll(fd, event, err);
        if (ready || has_ended)
            return ready > 0;
    }
}

bool channel_send(Channel *channel, const void *bytes, size_t length, Error *err)
{
    for (size_t done = 0; done < length && channel->to_child >= 0 && interrupt_check(err);) {
        ssize_t written = write(channel->to_child, (const char *)bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EAGAIN && errno != EINTR && errno != EPIPE)
            return error_system(err, "cannot write to %s", channel->peer);
        else if (errno == EPIPE || !await_pipe(channel, channel->to_child, POLLOUT, err))
            descriptor_close(&channel->to_child);
    }
    return !error_failed(err);
}

ssize_t channel_receive(Channel *channel, void *bytes, size_t room, Error *err)
{
    while (!error_failed(err) && await_pipe(channel, channel->from_child, POLLIN, err)) {
        ssize_t got = read(channel->from_child, bytes, room);
        if (got >= 0)
            return got;
        if (errno != EAGAIN && errno != EINTR)
            error_system(err, "cannot read from %s", channel->peer);
    }
    return error_failed(err) ? -1 : 0;
}

void channel_close(Channel *channel)
{
    descriptor_close(&channel->to_child);
    descriptor_close(&channel->from_child);
}
