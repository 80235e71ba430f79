#include "shell/child.h"

#include "base/file.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns an error number, as posix_spawn does. */
static int spawn(pid_t *child, const char *command, int output_fd)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);

    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    char *arguments[] = { "sh", "-c", "--", (char *)command, NULL };
    int failure = posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    if (!failure)
        failure = posix_spawn(child, "/bin/sh", &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool read_output(int fd, Buffer *output, size_t limit, Error *err)
{
    if (file_read_all(fd, limit, output))
        return true;
    if (errno == EFBIG)
        return error_run(err, "the command printed more than the limit of %zu MiB", limit / MIB);
    return interrupt_check(err) && error_system(err, "cannot read the command's output");
}

static bool await(pid_t child, const char *command, Error *err)
{
    int status;
    for (;;) {
        if (interrupt_signal())
            kill(child, interrupt_signal());
        if (waitpid(child, &status, 0) == child)
            break;
        if (errno != EINTR)
            return error_system(err, "cannot wait for the command `%s`", command);
    }
    if (!interrupt_check(err))
        return false;
    if (WIFSIGNALED(status))
        return error_run(err, "the command `%s` was ended by signal %d", command, WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ||
           error_run(err, "the command `%s` failed with status %d", command, WEXITSTATUS(status));
}

bool child_run(const char *command, Buffer *output, size_t limit, Error *err)
{
    int ends[2] = { -1, STDOUT_FILENO };
    if (output && pipe2(ends, O_CLOEXEC) != 0)
        return error_system(err, "cannot run the command `%s`", command);
    pid_t child = 0;
    errno = spawn(&child, command, ends[1]);
    bool started = !errno || error_system(err, "cannot run the command `%s`", command);
    bool whole = true;
    if (output) {
        close(ends[1]);
        whole = started && read_output(ends[0], output, limit, err);
        close(ends[0]);
    }
    return started && await(child, command, err) && whole;
}
