#include "session/sh.h"

#include "base/child.h"
#include "base/file.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool read_output(int fd, Buffer *output, size_t limit, Error *err)
{
    if (file_read_all(fd, limit, output))
        return true;
    if (errno == EFBIG)
        return error_run(err, "the command printed more than the limit of %zu MiB", limit / MIB);
    return interrupt_check(err) && error_system(err, "cannot read the command's output");
}

bool child_run(const char *shell, const char *command, Buffer *output, size_t limit, Error *err)
{
    int ends[2] = { -1, CHILD_TO_RESULTS };
    if (output && pipe2(ends, O_CLOEXEC) != 0)
        return error_system(err, "cannot run the command `%s`", command);
    const char *arguments[] = { shell, "-c", "--", command, NULL };
    ChildSetup setup = { .arguments = arguments,
                         .input = client_current()->input,
                         .output = ends[1] };
    Child child;
    bool started =
        child_start(&child, &setup) || error_system(err, "cannot run the command `%s`", command);
    bool whole = true;
    if (output) {
        close(ends[1]);
        whole = started && read_output(ends[0], output, limit, err);
        close(ends[0]);
    }
    return started && child_await(&child, err) &&
           child_check(&child, err, "the command `%s`", command) && whole;
}
