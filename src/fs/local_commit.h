/* local_commit.h - how the local file system commits.
 * An output is filled under a hidden name, in the nearest folder above it that exists, and then
 * renamed. On a cluster, each attempt at a task fills a folder of its own inside the hidden one,
 * and the submitter moves up the files of the attempts that it accepts. */
#pragma once

#include <trotter/io.h>

#define SUCCESS_FILE "_SUCCESS"

extern const TrCommitter local_committer;

/* See commit_mirror. Leaves errno. */
bool local_commit_mirror(TrCommit *commit, const char *part, const char *origin, bool follow);

/* Whether the output is one file or a copy, and not a folder of parts. */
static inline bool is_item(const TrCommit *commit)
{
    return commit->flags & (TR_COMMIT_ONE_FILE | TR_COMMIT_COPY);
}
