#include "fs/input_file.h"

#include "fs/paths.h"

#include <fcntl.h>
#include <sys/stat.h>

typedef struct Pipe {
    uint64_t device[2];
    uint64_t inode;
    int64_t born[2]; /* Tells a reused inode. */
} Pipe;

bool input_file_check(const InputFile *file, const OpenFile *opened, Error *err)
{
    return fs_verify(opened) || fs_fail_reading(err, "read", file->name);
}

/* A session reads each pipe once: a second reader would get none of the rows, or some. */
static bool take_if_pipe(const InputFile *file, int fd, Error *err)
{
    struct statx status = { 0 };
    if (statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status) != 0)
        return error_system(err, "cannot read \"%s\"", file->name);
    if (!S_ISFIFO(status.stx_mode) && !path_is_standard_stream(file->path))
        return true;
    Pipe pipe = { { status.stx_dev_major, status.stx_dev_minor },
                  status.stx_ino,
                  { status.stx_btime.tv_sec, status.stx_btime.tv_nsec } };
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

bool input_file_open(const InputFile *file, OpenFile *opened, Error *err)
{
    if (path_is_standard_stream(file->path)) {
        *opened = open_file_of(client_current()->input);
        if (opened->public.descriptor < 0)
            return error_run(err, "this session has been given no standard input");
    } else if (!fs_open(file->path, &file->info, opened)) {
        return fs_fail_reading(err, "open", file->name);
    }
    int fd = opened->public.descriptor;
    if (file->regular || fd < 0 || take_if_pipe(file, fd, err))
        return true;
    fs_close(opened);
    return false;
}
