/* commit.h - an output that is whole or absent, on any file system.
 *
 *     one machine:  begin, append..., prepare, publish, end
 *     submitter:    begin, ticket, accept (a token from each task), prepare, publish, end
 *     task:         join, append..., prepare, token, publish, end
 *
 * A job prepares all its outputs before it publishes the first. A task's parts stay unseen until
 * the submitter accepts its token, so a task may run twice. One thread at a time uses a Commit. */
#pragma once

#include "fs/fs.h"

typedef struct Commit Commit;

/* `flags` are TR_COMMIT_ ones. Refuses a `path` that exists, unless it may be replaced and is a
 * finished output: a folder with _SUCCESS, or a plain file if the output is one. Also refuses one
 * that is, holds or lies in another open output of the session, however they are spelled. It
 * borrows its arguments; `name` is for messages. With TR_COMMIT_PARTITIONS, it joins a folder that
 * holds only folders, if that has _SUCCESS or all their names are key=value. */
Commit *commit_begin(const char *path, const char *name, unsigned flags, Error *err);
/* NULL with no failure if the submitter's commit has ended, or cannot be seen from here. */
Commit *commit_join(const char *path, const char *name, unsigned flags, const char *ticket,
                    Error *err);

/* Makes the part, even with no bytes, and its folders. An output of one file has the part "". */
bool commit_append(Commit *commit, const char *part, const void *bytes, size_t length, Error *err);
bool commit_finish(Commit *commit, const char *part, Error *err); /* Optional: no more follows. */
/* For a local copy: makes a folder, a link or an empty file that is like the local `origin`. */
bool commit_mirror(Commit *commit, const char *part, const char *origin, bool follow, Error *err);

/* Both texts last as long as the commit. */
const char *commit_ticket(Commit *commit, Error *err);
const char *commit_token(const Commit *commit);
bool commit_accept(Commit *commit, const char *token, Error *err);

bool commit_prepare(Commit *commit, Error *err);
/* Once prepared: the output that it will replace, as fs_canonical spells it, or NULL. */
const char *commit_replaces(const Commit *commit);
bool commit_publish(Commit *commit, Error *err);
void commit_end(Commit *commit); /* Accepts NULL. Removes what was not published. */
