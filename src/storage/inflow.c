#include "storage/inflow.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "storage/codec.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    WAKE_MILLISECONDS = 100 /* A signal may land on another thread, and leave this one asleep. */
};

bool pipe_await(int fd, short event, Error *err)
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

static ssize_t fail_reading(const Inflow *inflow, Error *err)
{
    if (interrupt_check(err))
        error_system(err, "cannot read \"%s\"", inflow->name);
    return -1;
}

static ssize_t read_stretch(Inflow *inflow, char *bytes, size_t length, Error *err)
{
    length = size_min(length, inflow->end - inflow->offset);
    ssize_t got = file_read_at(inflow->fd, bytes, length, inflow->offset);
    if (got < 0)
        return fail_reading(inflow, err);
    if ((size_t)got < length) {
        error_run(err, "\"%s\" was truncated while it was being read", inflow->name);
        return -1;
    }
    inflow->offset += length;
    return got;
}

ssize_t inflow_read_raw(Inflow *inflow, char *bytes, size_t length, Error *err)
{
    if (inflow->bounded)
        return read_stretch(inflow, bytes, length, err);
    size_t done = 0;
    while (done < length) {
        if (!pipe_await(inflow->fd, POLLIN, err))
            return -1;
        ssize_t got = read(inflow->fd, bytes + done, length - done);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return fail_reading(inflow, err);
        if (got == 0) {
            /* A terminal or a named pipe could go on after its end, so it is not asked again. */
            inflow->bounded = true;
            inflow->end = inflow->offset + done;
            break;
        }
        done += got > 0 ? (size_t)got : 0;
    }
    inflow->offset += done;
    return (ssize_t)done;
}

bool inflow_decompress(Inflow *inflow, const Codec *codec, const Settings *settings, Error *err)
{
    if (!codec_load(codec, err))
        return false;
    inflow->state = codec->open(settings);
    inflow->codec = inflow->state ? codec : NULL;
    return inflow->state || error_no_memory(err);
}

ssize_t inflow_read(Inflow *inflow, char *bytes, size_t length, Error *err)
{
    if (!interrupt_check(err))
        return -1;
    return (inflow->codec ? inflow->codec->read : inflow_read_raw)(inflow, bytes, length, err);
}

void inflow_close(Inflow *inflow)
{
    if (inflow->codec)
        inflow->codec->close(inflow->state);
    inflow->codec = NULL;
}
