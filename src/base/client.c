#include "base/client.h"

#include "base/file.h"
#include "base/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NO_CLIENT                                                                                  \
    {                                                                                              \
        .input = -1, .results.fd = -1, .reports.fd = -1, .lock = PTHREAD_MUTEX_INITIALIZER,        \
        .mounts_lock = PTHREAD_MUTEX_INITIALIZER                                                   \
    }

static const int write_signals[] = { SIGPIPE, SIGXFSZ };

static Client nobody = NO_CLIENT;
static _Thread_local Client *current = &nobody;

Client *client_current(void)
{
    return current;
}

void client_inherit(Client *client)
{
    current = client;
}

ClientVisit client_enter(Client *client)
{
    ClientVisit visit = { .previous = current };
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        sigaddset(&signals, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &signals, &visit.blocked);
    current = client;
    return visit;
}

void client_leave(const ClientVisit *visit)
{
    current = visit->previous;
    for (size_t i = 0; i < COUNT_OF(write_signals); i++) {
        if (sigismember(&visit->blocked, write_signals[i]))
            continue;
        /* One that our writes have left pending must not be delivered now. */
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, write_signals[i]);
        while (sigtimedwait(&only, NULL, &(struct timespec){ 0 }) > 0)
            continue;
        pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    }
}

/* ---- The working folder ---- */

const char *client_path(const char *path, char room[PATH_MAX])
{
    const char *folder = current->folder;
    if (path[0] == '/' || !path[0] || !folder[0])
        return path;
    if (snprintf(room, PATH_MAX, "%s/%s", folder[1] ? folder : "", path) < PATH_MAX)
        return room;
    /* Cut short, it might name another file. The system refuses this one as too long. */
    memset(room + 1, '_', PATH_MAX - 2);
    return room;
}

bool client_change_folder(const char *path)
{
    char room[PATH_MAX];
    char inside[PATH_MAX + 2];
    snprintf(inside, sizeof inside, "%s/.", client_path(path, room));
    if (access(inside, X_OK) != 0 || !realpath(inside, room))
        return false;
    memcpy(current->folder, room, strlen(room) + 1);
    return true;
}

/* ---- Outlets ---- */

static bool call_outlet(Client *client, const Outlet *outlet, const void *bytes, size_t length)
{
    pthread_mutex_lock(&client->lock);
    bool written = !outlet->write || !length || outlet->write(outlet->user, bytes, length);
    pthread_mutex_unlock(&client->lock);
    return written;
}

/* A pipe that poll finds ready takes PIPE_BUF bytes without blocking, so interrupts are seen. */
static bool write_results(int fd, const char *bytes, size_t length, Error *err)
{
    struct stat status;
    bool may_block = fstat(fd, &status) != 0 || !S_ISREG(status.st_mode);
    for (size_t done = 0; done < length;) {
        if (may_block && !descriptor_await(fd, POLLOUT, err))
            return false;
        ssize_t written =
            write(fd, bytes + done, size_min(length - done, may_block ? PIPE_BUF : SIZE_MAX));
        if (written < 0 && errno == EPIPE)
            return error_set(err, ERROR_PIPE_CLOSED, NOWHERE, "standard output is closed");
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            return error_system(err, "cannot write to standard output");
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool client_write(const void *bytes, size_t length, Error *err)
{
    if (current->results.fd >= 0)
        return write_results(current->results.fd, bytes, length, err);
    return call_outlet(current, &current->results, bytes, length) ||
           error_run(err, "the program has refused the results");
}

static ssize_t write_reports(void *cookie, const char *bytes, size_t length)
{
    Client *client = cookie;
    int cause = errno;
    if (client->reports.fd >= 0)
        file_write(client->reports.fd, bytes, length);
    else
        call_outlet(client, &client->reports, bytes, length);
    errno = cause;
    return (ssize_t)length;
}

void client_report(const void *bytes, size_t length)
{
    write_reports(current, bytes, length);
}

bool client_open(Client *client)
{
    *client = (Client)NO_CLIENT;
    if (!getcwd(client->folder, sizeof client->folder))
        client->folder[0] = '\0';
    client->report_stream =
        fopencookie(client, "w", (cookie_io_functions_t){ .write = write_reports });
    return client->report_stream && setvbuf(client->report_stream, NULL, _IONBF, 0) == 0;
}

void client_close(Client *client)
{
    if (client->report_stream)
        fclose(client->report_stream);
    if (client->log)
        fclose(client->log);
    buffer_free(&client->pipes_read);
}
