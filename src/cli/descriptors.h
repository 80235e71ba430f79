/* descriptors.h - the standard descriptors that a program starts with. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* If one were closed, the first file that we opened would take its place and its output. */
static inline void descriptors_fill_standard(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && errno == EBADF)
            open("/dev/null", O_RDONLY);
    }
}
