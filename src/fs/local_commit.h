/* local_commit.h - how the local file system commits.
 * An output is filled under a hidden name, in the nearest folder above it that exists, and then
 * renamed. On a cluster, each attempt at a task fills a folder of its own inside the hidden one,
 * and the submitter moves up the files of the attempts that it accepts. */
#pragma once

#include "base/error.h"
#include "fs/leftovers.h"

#include <limits.h>
#include <sys/types.h>
#include <trotter/io.h>

#define SUCCESS_FILE "_SUCCESS"

extern const TrCommitter local_committer;

/* See commit_mirror. Leaves errno. */
bool local_commit_mirror(TrCommit *commit, const char *part, const char *origin, bool follow);

/* Shared by local_commit.c and local_partitions.c. Each leaves errno. */
bool local_move_in(const char *from, const char *to); /* Fails with EEXIST rather than replace. */
bool local_take_permissions(const char *path, int fd, mode_t added);
/* A name beside the hidden folder that no run removes. */
void local_name_waiting(const TrCommit *commit, char waiting[PATH_MAX + LEFTOVER_NAME_SIZE]);
/* Checks that the partitions in `hidden` can join the folder at the path, and if asked moves them.
 */
bool local_merge_partitions(const TrCommit *commit, const char *hidden, bool moves, Error *err);

/* Whether the output is one file or a copy, and not a folder of parts. */
static inline bool is_item(const TrCommit *commit)
{
    return commit->flags & (TR_COMMIT_ONE_FILE | TR_COMMIT_COPY);
}
