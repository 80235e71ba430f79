#include "format/codec/input_stream.h"

#include "base/interrupt.h"
#include "format/codec/codec.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

static ssize_t fail_reading(const InputStream *in, Error *err)
{
    fs_fail_reading(err, "read", in->name);
    return -1;
}

static ssize_t read_range(InputStream *in, char *bytes, size_t length, Error *err)
{
    length = size_min(length, in->end - in->offset);
    size_t held = in->cursor ? cursor_read(in->cursor, bytes, length, in->offset) : 0;
    ssize_t got = held && held == length
                      ? 0
                      : fs_read(&in->file, bytes + held, length - held, in->offset + held);
    if (got < 0)
        return fail_reading(in, err);
    if (held + (size_t)got < length) {
        error_run(err, "\"%s\" was truncated while it was being read", in->name);
        return -1;
    }
    in->offset += length;
    return (ssize_t)length;
}

ssize_t input_stream_read_raw(InputStream *in, char *bytes, size_t length, Error *err)
{
    int fd = in->file.public.descriptor;
    if (in->bounded || fd < 0)
        return read_range(in, bytes, length, err);
    size_t done = 0;
    while (done < length) {
        if (!descriptor_await(fd, POLLIN, err))
            return -1;
        ssize_t got = read(fd, bytes + done, length - done);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return fail_reading(in, err);
        if (got == 0) {
            /* A terminal or a named pipe could go on after its end, so it is not asked again. */
            in->bounded = true;
            in->end = in->offset + done;
            break;
        }
        done += got > 0 ? (size_t)got : 0;
    }
    in->offset += done;
    return (ssize_t)done;
}

bool input_stream_decompress(InputStream *in, const Codec *codec, const Settings *settings,
                             Error *err)
{
    if (!codec_load(codec, err))
        return false;
    in->state = codec->open(settings);
    in->codec = in->state ? codec : NULL;
    return in->state || error_no_memory(err);
}

ssize_t input_stream_read(InputStream *in, char *bytes, size_t length, Error *err)
{
    if (!interrupt_check(err))
        return -1;
    return (in->codec ? in->codec->read : input_stream_read_raw)(in, bytes, length, err);
}

void input_stream_close(InputStream *in)
{
    if (in->codec)
        in->codec->close(in->state);
    in->codec = NULL;
}
