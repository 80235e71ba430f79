#include "base/file.h"

#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The page cache takes memory in pieces as large as the write. Those that a spill file has just
 * given back are of this size, and reusing them saved sort at scale 10 4 s of kernel time. */
#define LARGEST_WRITE (256 * KIB)

/* A call that a signal cut short is made again, unless the signal asked us to stop. */
static bool gave_up(ssize_t result)
{
    return result < 0 && (errno != EINTR || interrupt_signal());
}

bool file_write(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written =
            write(fd, (const char *)bytes + done, size_min(length - done, LARGEST_WRITE));
        if (gave_up(written))
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool file_write_at(int fd, const void *bytes, size_t length, uint64_t offset)
{
    for (size_t done = 0; done < length;) {
        ssize_t written =
            pwrite(fd, (const char *)bytes + done, length - done, (off_t)(offset + done));
        if (gave_up(written))
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

ssize_t file_read_at(int fd, void *bytes, size_t length, uint64_t offset)
{
    size_t done = 0;
    while (done < length) {
        ssize_t got = pread(fd, (char *)bytes + done, length - done, (off_t)(offset + done));
        if (gave_up(got))
            return -1;
        if (got == 0)
            break;
        done += got > 0 ? (size_t)got : 0;
    }
    return (ssize_t)done;
}

bool file_read_all(int fd, size_t limit, Buffer *out)
{
    const size_t step = 4 * KIB;
    for (size_t start = out->length; out->length - start <= limit;) {
        char *room = buffer_reserve(out, step);
        if (!room) {
            errno = ENOMEM;
            return false;
        }
        ssize_t got = read(fd, room, step);
        if (got == 0 || gave_up(got))
            return got == 0;
        out->length += got > 0 ? (size_t)got : 0;
    }
    errno = EFBIG;
    return false;
}

bool file_load(const char *path, size_t limit, Buffer *out)
{
    char room[PATH_MAX];
    int fd = open(client_path(path, room), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool loaded = file_read_all(fd, limit, out);
    int cause = errno;
    close(fd);
    errno = cause;
    return loaded;
}
