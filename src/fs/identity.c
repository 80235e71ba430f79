#include "fs/identity.h"

#include "base/buffer.h"
#include "base/client.h"
#include "fs/paths.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool look_at(int base, const char *path, struct statx *status)
{
    return statx(base, path, AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, status) == 0;
}

static int64_t nanoseconds(struct statx_timestamp time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + time.tv_nsec);
}

static FileIdentity identity_of(const struct statx *status)
{
    return (FileIdentity){ status->stx_ino,
                           status->stx_mask & STATX_BTIME ? nanoseconds(status->stx_btime) : 0,
                           nanoseconds(status->stx_mtime) };
}

bool input_file_stat(InputFile *file, bool *is_folder)
{
    struct statx status;
    if (!look_at(AT_FDCWD, file->path, &status))
        return false;
    *is_folder = S_ISDIR(status.stx_mode);
    file->size = status.stx_size;
    file->regular = S_ISREG(status.stx_mode);
    file->identity = identity_of(&status);
    return true;
}

/* ---- Files ---- */

/* These may number a file anew whenever the kernel has forgotten it, and on each node. */
static bool has_passing_inodes(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 &&
           (system.f_type == FUSE_SUPER_MAGIC || system.f_type == SMB2_SUPER_MAGIC ||
            system.f_type == CIFS_SUPER_MAGIC || system.f_type == MSDOS_SUPER_MAGIC ||
            system.f_type == EXFAT_SUPER_MAGIC);
}

bool input_file_check(const InputFile *file, int fd, Error *err)
{
    struct statx status;
    if (!file->regular)
        return true;
    if (!look_at(fd, "", &status))
        return error_system(err, "cannot read \"%s\"", file->name);
    FileIdentity then = file->identity;
    FileIdentity now = identity_of(&status);
    bool same_size = status.stx_size == file->size;
    bool same_time = now.modified == then.modified;
    bool same_inode = now.inode == then.inode && (now.born == then.born || !now.born || !then.born);
    const char *change = NULL;
    if (!same_inode && !(same_size && same_time && has_passing_inodes(fd)))
        change = "replaced";
    else if (status.stx_size < file->size)
        change = "truncated";
    else if (same_size && !same_time && file->size > 0)
        change = "changed";
    return !change || error_run(err, "\"%s\" was %s while it was being read", file->name, change);
}

/* ---- Pipes ---- */

typedef struct Pipe {
    uint64_t device;
    uint64_t inode;
    int64_t born;
} Pipe;

/* A session reads each pipe once: a second reader would get none of the rows, or some. */
static bool take_if_pipe(const InputFile *file, int fd, Error *err)
{
    struct statx status;
    if (!look_at(fd, "", &status))
        return error_system(err, "cannot read \"%s\"", file->name);
    if (!S_ISFIFO(status.stx_mode) && !path_is_standard_stream(file->path))
        return true;
    Pipe pipe = { makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino,
                  identity_of(&status).born };
    Client *client = client_current();
    pthread_mutex_lock(&client->lock);
    bool taken = false;
    for (size_t at = 0; at < client->pipes_read.length; at += sizeof pipe)
        taken |= memcmp(client->pipes_read.bytes + at, &pipe, sizeof pipe) == 0;
    if (!taken)
        buffer_add(&client->pipes_read, &pipe, sizeof pipe);
    bool failed = client->pipes_read.failed;
    client->pipes_read.failed = false;
    pthread_mutex_unlock(&client->lock);
    if (!taken)
        return !failed || error_no_memory(err);
    if (path_is_standard_stream(file->path))
        error_run(err, "standard input has been read already");
    else
        error_run(err, "the pipe \"%s\" has been read already", file->name);
    return error_hint(err, "To use it again, STORE it first and LOAD that folder.");
}

/* Without O_NONBLOCK, opening a named pipe would wait, deaf to interrupts, for its writer. */
int input_file_open(const InputFile *file, Error *err)
{
    if (path_is_standard_stream(file->path)) {
        int input = client_current()->input;
        if (input < 0)
            error_run(err, "this session has been given no standard input");
        return input >= 0 && take_if_pipe(file, input, err) ? input : -1;
    }
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        error_system(err, "cannot open \"%s\"", file->name);
    else if (file->regular ? input_file_check(file, fd, err) : take_if_pipe(file, fd, err))
        return fd;
    else
        close(fd);
    return -1;
}
