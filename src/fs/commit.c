/* commit.c - the rules that hold for an output on every file system. The file system's TrCommitter
 * does the writing. */
#include "fs/commit.h"

#include "fs/local_commit.h"
#include "fs/mount.h"
#include "fs/partition_path.h"
#include "fs/paths.h"
#include "fs/tree.h"

#include <stdlib.h>

struct Commit {
    TrCommit public;
    Commit *next; /* Among the session's open outputs. */
    Mount *mount;
    const TrCommitter *committer; /* NULL until it has been called. */
    bool may_replace;
    bool joined; /* It is a task's share of an output. */
    char path[];
};

static bool folder_has(const char *folder, const char *name)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fs_exists(path);
}

/* Whether what is at `path` is of the kind that this output could replace. */
static bool is_finished_output(const TrCommit *commit, const char *path)
{
    TrFileInfo info;
    if (!fs_stat(path, false, &info))
        return false;
    if (is_item(commit))
        return info.kind == TR_KIND_FILE;
    return info.kind == TR_KIND_FOLDER &&
           (folder_has(path, SUCCESS_FILE) || folder_has(path, TR_UNFINISHED_MARK));
}

/* Whether what is at `path` is a folder that partitions can be added to. False with errno set if
 * that cannot be told. */
static bool survey_partitions(const TrCommit *commit, const char *path, bool *can_join)
{
    Arena arena = { 0 };
    FileEntries entries;
    bool listed = fs_list(path, &entries, &arena);
    bool is_finished = listed && is_finished_output(commit, path);
    *can_join = listed;
    for (size_t i = 0; *can_join && i < entries.count; i++) {
        FileEntry entry = entries.at[i];
        *can_join = entry_is_hidden(entry) ||
                    ((is_finished || name_is_partition(path_base_name(entry.path))) &&
                     entry_is_folder(entry));
    }
    arena_free(&arena);
    return listed;
}

static bool fail_exists(const TrCommit *commit, const char *path, Error *err)
{
    if (error_failed(err))
        return false;
    if (commit->flags & TR_COMMIT_PARTITIONS) {
        error_run(err, "output \"%s\" already exists, and has one of these partitions",
                  commit->name);
        return error_hint(err, "Remove that first with rmf, or run with --overwrite.");
    }
    if (commit->flags & TR_COMMIT_COPY)
        return error_run(err, "\"%s\" already exists, and is not a plain file", commit->name);
    error_run(err, "output \"%s\" already exists", commit->name);
    if (is_finished_output(commit, path))
        return error_hint(err, "Remove it first with rmf, or run with --overwrite.");
    error_detail(err, "It is not %s, so --overwrite does not replace it.",
                 is_item(commit) ? "a plain file" : "a folder that holds _SUCCESS");
    return error_hint(err, "Choose another name, or remove it first with rmf.");
}

static bool fail_creating(const TrCommit *commit, Error *err)
{
    return fs_fail(err, commit->flags & TR_COMMIT_COPY ? "write" : "create output", commit->name);
}

/* Sets TR_COMMIT_REPLACE if there is something to replace. Partitions that cannot join what is
 * there are an output like any other. */
static bool check_target(Commit *commit, const char *path, Error *err)
{
    commit->public.flags &= ~(unsigned)TR_COMMIT_REPLACE;
    TrFileInfo info;
    if (!fs_stat(path, false, &info))
        return errno == ENOENT || fail_creating(&commit->public, err);
    bool can_join = false;
    if ((commit->public.flags & TR_COMMIT_PARTITIONS) && info.kind == TR_KIND_FOLDER &&
        !survey_partitions(&commit->public, path, &can_join))
        return fail_creating(&commit->public, err);
    if (can_join) {
        commit->public.flags |= commit->may_replace ? TR_COMMIT_REPLACE : 0;
        return true;
    }
    commit->public.flags &= ~(unsigned)TR_COMMIT_PARTITIONS;
    commit->public.flags |= TR_COMMIT_REPLACE;
    return (commit->may_replace && is_finished_output(&commit->public, path)) ||
           fail_exists(&commit->public, path, err);
}

static bool check_apart(const TrCommit *commit, const TrCommit *other, Error *err)
{
    bool inside = tree_holds(other->path, commit->path);
    bool around = tree_holds(commit->path, other->path);
    if (!inside && !around)
        return true;
    if (inside && around)
        error_run(err, "output \"%s\" is stored twice", commit->name);
    else
        error_run(err, "output \"%s\" lies inside output \"%s\"", (inside ? commit : other)->name,
                  (inside ? other : commit)->name);
    if (inside && around && strcmp(commit->name, other->name) != 0)
        error_detail(err, "\"%s\" is the same folder.", other->name);
    return error_hint(err, "Give each STORE a folder of its own, side by side.");
}

static bool enlist(Commit *commit, Error *err)
{
    Client *client = client_current();
    pthread_mutex_lock(&client->lock);
    const Commit *other = client->commits;
    while (other && check_apart(&commit->public, &other->public, err))
        other = other->next;
    commit->next = client->commits;
    client->commits = commit;
    pthread_mutex_unlock(&client->lock);
    return !other;
}

static Commit *commit_new(const char *path, const char *name, unsigned flags, Error *err)
{
    TrCommit public = { .name = name, .flags = flags };
    char canonical[PATH_MAX];
    Mount *mount = mount_of(path);
    const TrCommitter *committer = mount ? mount->system->commit : NULL;
    bool writes = committer && committer->begin && committer->append && committer->prepare &&
                  committer->publish && committer->end;
    errno = mount ? EROFS : errno;
    Commit *commit = writes && fs_canonical(path, canonical)
                         ? calloc(1, sizeof *commit + strlen(canonical) + 1)
                         : NULL;
    if (!commit) {
        fail_creating(&public, err);
        return NULL;
    }
    *commit = (Commit){ public, .mount = mount, .may_replace = flags & TR_COMMIT_REPLACE };
    commit->public.path = memcpy(commit->path, canonical, strlen(canonical) + 1);
    return commit;
}

static FileCall call_for(const Commit *commit, Error *err)
{
    FileCall call = file_call(commit->mount);
    call.err = err;
    return call;
}

/* Leaves errno. */
static bool take_step(Commit *commit, bool (*step)(TrFileCall *, TrCommit *), Error *err)
{
    FileCall call = call_for(commit, err);
    commit->committer = commit->mount->system->commit;
    return step(&call.public, &commit->public);
}

Commit *commit_begin(const char *path, const char *name, unsigned flags, Error *err)
{
    Commit *commit = commit_new(path, name, flags, err);
    if (!commit)
        return NULL;
    /* The path as it is spelled is checked too, as a link to an output is not replaced. */
    bool respelled = !(flags & TR_COMMIT_COPY) && strcmp(path, commit->path) != 0;
    if ((!respelled || check_target(commit, path, err)) && enlist(commit, err) &&
        check_target(commit, commit->path, err) &&
        (take_step(commit, commit->mount->system->commit->begin, err) ||
         fail_creating(&commit->public, err)))
        return commit;
    commit_end(commit);
    return NULL;
}

Commit *commit_join(const char *path, const char *name, unsigned flags, const char *ticket,
                    Error *err)
{
    Commit *commit = commit_new(path, name, flags, err);
    if (!commit)
        return NULL;
    commit->public.ticket = ticket;
    if (take_step(commit, commit->mount->system->commit->join, err)) {
        commit->joined = true;
        return commit;
    }
    if (errno != ENOENT)
        fail_creating(&commit->public, err);
    commit_end(commit);
    return NULL;
}

void commit_end(Commit *commit)
{
    if (!commit)
        return;
    FileCall call = file_call(commit->mount);
    if (commit->committer)
        commit->committer->end(&call.public, &commit->public);
    Client *client = client_current();
    pthread_mutex_lock(&client->lock);
    Commit **link = &client->commits;
    while (*link && *link != commit)
        link = &(*link)->next;
    *link = *link ? commit->next : NULL;
    pthread_mutex_unlock(&client->lock);
    free(commit);
}

/* ---- Filling ---- */

static bool fail_writing(const Commit *commit, const char *part, Error *err)
{
    char name[sizeof err->message];
    snprintf(name, sizeof name, "%s%s%s", commit->public.name, *part ? "/" : "", part);
    return fs_fail(err, "write", name);
}

bool commit_append(Commit *commit, const char *part, const void *bytes, size_t length, Error *err)
{
    FileCall call = call_for(commit, err);
    return commit->committer->append(&call.public, &commit->public, part, bytes, length) ||
           fail_writing(commit, part, err);
}

bool commit_finish(Commit *commit, const char *part, Error *err)
{
    FileCall call = call_for(commit, err);
    return !commit->committer->finish ||
           commit->committer->finish(&call.public, &commit->public, part) ||
           fail_writing(commit, part, err);
}

bool commit_mirror(Commit *commit, const char *part, const char *origin, bool follow, Error *err)
{
    char room[PATH_MAX];
    return local_commit_mirror(&commit->public, part, client_path(origin, room), follow) ||
           fail_writing(commit, part, err);
}

const char *commit_ticket(Commit *commit, Error *err)
{
    const TrCommitter *committer = commit->committer;
    if (!committer->share || !committer->join || !committer->seal || !committer->accept)
        error_run(err, "a cluster cannot write to the file system of \"%s\"", commit->public.name);
    else if (take_step(commit, committer->share, err) || fail_creating(&commit->public, err))
        return commit->public.ticket;
    return NULL;
}

const char *commit_token(const Commit *commit)
{
    return commit->public.token;
}

bool commit_accept(Commit *commit, const char *token, Error *err)
{
    FileCall call = call_for(commit, err);
    return commit->committer->accept(&call.public, &commit->public, token) ||
           fail_creating(&commit->public, err);
}

/* ---- Publishing ---- */

/* The path is looked at again, as it may have changed while the job ran. */
bool commit_prepare(Commit *commit, Error *err)
{
    commit->public.flags &= ~(unsigned)TR_COMMIT_REPLACE;
    if (!commit->joined && (commit->public.flags & TR_COMMIT_PARTITIONS)) {
        if (!check_target(commit, commit->path, err))
            return false;
    } else if (!commit->joined && commit->may_replace &&
               is_finished_output(&commit->public, commit->path)) {
        commit->public.flags |= TR_COMMIT_REPLACE;
    }
    const TrCommitter *committer = commit->committer;
    return take_step(commit, commit->joined ? committer->seal : committer->prepare, err) ||
           fail_creating(&commit->public, err);
}

const char *commit_replaces(const Commit *commit)
{
    return commit->public.flags & TR_COMMIT_REPLACE ? commit->path : NULL;
}

bool commit_publish(Commit *commit, Error *err)
{
    if (commit->joined || take_step(commit, commit->committer->publish, err))
        return true;
    return errno == EEXIST ? fail_exists(&commit->public, commit->path, err)
                           : fail_creating(&commit->public, err);
}
