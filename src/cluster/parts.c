#include "cluster/parts.h"

#include "base/child.h"
#include "base/interrupt.h"
#include "fs/tree.h"

#include <dirent.h>
#include <errno.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_creating(const Parts *parts, Error *err)
{
    error_system(err, "cannot create output \"%s\"", parts->spec->location);
    return error_locate(err, parts->spec->where);
}

Parts *parts_open(const StoreSpec *spec, Staging *staging, GuardedArena *arena, Error *err)
{
    Parts *parts = GUARDED_NEW(arena, Parts);
    *parts = (Parts){ .spec = spec, .staging = staging };
    parts->attempts = guarded_printf(arena, "%s/_attempts", staging_folder(parts->staging));
    return mkdir(parts->attempts, 0777) == 0 || fail_creating(parts, err) ? parts : NULL;
}

/* Not mkdtemp, which would keep out a submitter who is another user than the task. */
const char *parts_attempt(const char *attempts, GuardedArena *arena, Error *err)
{
    unsigned long long mark;
    if (getrandom(&mark, sizeof mark, 0) == sizeof mark) {
        const char *folder = guarded_printf(arena, "%s/%llx", attempts, mark);
        if (mkdir(folder, 0777) == 0)
            return guarded_printf(arena, "%s/part", folder);
    }
    if (errno != ENOENT)
        error_system(err, "cannot make a folder in \"%s\"", attempts);
    return NULL;
}

/* ---- Putting the parts together. The helpers leave errno. ---- */

static bool move_contents(int from_base, const char *from, int to_base, const char *to);

/* Tasks may have subfolders in common. A file in common, such as .pig_schema, is the same in all.
 */
static bool move_entry(int from, const char *name, int to)
{
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || renameat(from, name, to, name) == 0)
        return true;
    return (errno == ENOTEMPTY || errno == EEXIST) && move_contents(from, name, to, name);
}

static bool move_contents(int from_base, const char *from, int to_base, const char *to)
{
    int source = openat(from_base, from, OPEN_FOLDER);
    int target = source < 0 ? -1 : openat(to_base, to, OPEN_FOLDER);
    struct dirent **entries = NULL;
    int count = target < 0 ? -1 : scandirat(source, ".", &entries, NULL, NULL);
    bool moved = count >= 0;
    for (int i = 0; i < count; i++) {
        moved = moved && move_entry(source, entries[i]->d_name, target);
        free(entries[i]);
    }
    free(entries);
    descriptor_close(&source);
    descriptor_close(&target);
    return moved;
}

static bool fail_unshared(const Parts *parts, size_t task, Error *err)
{
    error_set(err, ERROR_RUN, parts->spec->where, "task %zu cannot reach output \"%s\"", task,
              parts->spec->location);
    return error_hint(err, "Store to a file system that every node mounts at the same path.");
}

bool parts_gather(Parts *parts, const Node *node, const TaskReport *reports, size_t tasks,
                  Error *err)
{
    for (size_t task = 0; task < tasks && interrupt_check(err); task++) {
        const NodeReport *report = &reports[task].nodes[node->index];
        const char *part = report->part;
        if (!part)
            return fail_unshared(parts, task, err);
        size_t files = 0;
        if (!tree_count_files(AT_FDCWD, part, false, &files))
            return fail_creating(parts, err);
        if (files < report->part_files)
            return staging_fail_vanished(parts->staging, err) ||
                   error_locate(err, parts->spec->where);
        if (!move_contents(AT_FDCWD, part, AT_FDCWD, staging_folder(parts->staging)))
            return fail_creating(parts, err);
    }
    if (error_failed(err))
        return false;
    /* A task that is still running can spoil the removal, but then it adds nothing visible. */
    tree_remove(AT_FDCWD, parts->attempts);
    return staging_adopt_files(parts->staging, err) || error_locate(err, parts->spec->where);
}
