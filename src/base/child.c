#include "base/child.h"

#include "base/bytes.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* In microseconds. */
enum {
    SHORTEST_NAP = 100,
    LONGEST_NAP = 20000,
    GRACE = 300000, /* For a program such as sort to remove its temporary files. */
};

/* ---- Starting. The helpers return an error number, as posix_spawn does. ---- */

static int add_actions(posix_spawn_file_actions_t *actions, const ChildSetup *setup)
{
    int failure = 0;
    if (setup->input != STDIN_FILENO)
        failure = posix_spawn_file_actions_adddup2(actions, setup->input, STDIN_FILENO);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(actions, setup->output, STDOUT_FILENO);
    if (!failure && setup->errors_to_output)
        failure = posix_spawn_file_actions_adddup2(actions, setup->output, STDERR_FILENO);
    /* Copying a descriptor onto itself keeps it open across the exec. */
    for (size_t i = 0; !failure && i < setup->inherited_count; i++)
        failure =
            posix_spawn_file_actions_adddup2(actions, setup->inherited[i], setup->inherited[i]);
    if (!failure && setup->folder)
        failure = posix_spawn_file_actions_addchdir_np(actions, setup->folder);
    return failure;
}

static int spawn(pid_t *pid, const posix_spawn_file_actions_t *actions, const ChildSetup *setup)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    short flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
    posix_spawnattr_setflags(&attributes, (short)(flags | (setup->apart ? POSIX_SPAWN_SETSID : 0)));

    char *const *arguments = (char *const *)setup->arguments;
    char *const *environment = setup->environment ? (char *const *)setup->environment : environ;
    int failure = posix_spawnp(pid, arguments[0], actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

bool child_start(Child *child, const ChildSetup *setup)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pid_t pid = 0;
    int failure = add_actions(&actions, setup);
    if (!failure)
        failure = spawn(&pid, &actions, setup);
    posix_spawn_file_actions_destroy(&actions);
    *child = (Child){ .pid = failure ? 0 : pid, .apart = setup->apart };
    errno = failure;
    return !failure;
}

/* ---- Ending ---- */

/* We poll, as a signal may land on another thread and would leave this one asleep in waitpid.
 * Returns the time waited so far, of which each nap is a small part. */
static size_t nap(size_t waited)
{
    size_t length = size_clamp(waited / 8, SHORTEST_NAP, LONGEST_NAP);
    usleep((useconds_t)length);
    return waited + length;
}

bool child_has_ended(const Child *child)
{
    siginfo_t ended = { 0 };
    return waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           ended.si_pid != 0;
}

void child_stop(Child *child)
{
    if (!child->pid)
        return;
    pid_t all = child->apart ? -child->pid : child->pid;
    kill(all, SIGTERM);
    bool reaped = false;
    bool gone = false;
    for (size_t waited = 0; !gone && waited < GRACE; waited = nap(waited)) {
        reaped = reaped || waitpid(child->pid, &child->status, WNOHANG) != 0;
        gone = reaped && (!child->apart || kill(all, 0) != 0);
    }
    if (!gone)
        kill(all, SIGKILL);
    while (!reaped)
        reaped = waitpid(child->pid, &child->status, 0) >= 0 || errno != EINTR;
    child->pid = 0;
}

bool child_await(Child *child, Error *err)
{
    int passed_on = 0;
    for (size_t waited = 0; child->pid; waited = nap(waited)) {
        int signal_number = interrupt_signal();
        if (signal_number && child->apart) {
            child_stop(child);
            break;
        }
        if (signal_number && signal_number != passed_on)
            kill(child->pid, signal_number);
        passed_on = signal_number;
        pid_t ended = waitpid(child->pid, &child->status, WNOHANG);
        if (ended < 0) {
            error_system(err, "cannot wait for a child process");
            child_stop(child);
            return false;
        }
        if (ended)
            child->pid = 0;
    }
    return interrupt_check(err);
}

bool child_check(const Child *child, Error *err, const char *format, ...)
{
    if (child->status == 0)
        return true;
    char subject[sizeof err->message - 64]; /* The rest of the message must fit. */
    va_list args;
    va_start(args, format);
    vsnprintf(subject, sizeof subject, format, args);
    va_end(args);
    if (WIFSIGNALED(child->status))
        return error_run(err, "%s was ended by signal %d", subject, WTERMSIG(child->status));
    return error_run(err, "%s failed with status %d", subject, WEXITSTATUS(child->status));
}

/* ---- Descriptors ---- */

bool child_pipe(int *ours, int *theirs, bool we_write)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    *ours = ends[we_write];
    *theirs = ends[!we_write];
    if (fcntl(*ours, F_SETFL, O_NONBLOCK) == 0)
        return true;
    descriptor_close(ours);
    descriptor_close(theirs);
    return false;
}

void descriptor_close(int *fd)
{
    int cause = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}
