/* local_partitions.c - moves an output's partitions into a folder that holds others.
 * Each arrives whole, by one rename. If one cannot be moved, those before it are moved back. */
#include "base/child.h"
#include "base/file.h"
#include "fs/leftovers.h"
#include "fs/local_commit.h"
#include "fs/paths.h"
#include "fs/tree.h"

#include <sys/stat.h>
#include <unistd.h>

/* The outermost folder that is new, or a partition that is replaced. */
typedef struct Move {
    const char *part; /* With a slash before it. */
    bool replaces;
} Move;

typedef struct PartitionMerge {
    const TrCommit *commit;
    const char *hidden;
    Error *err;
    Arena arena;
    Move *moves;
    size_t count;
} PartitionMerge;

typedef struct MovePaths {
    char from[PATH_MAX];
    char to[PATH_MAX];
} MovePaths;

static bool spell_paths(const PartitionMerge *merge, const char *part, MovePaths *paths)
{
    errno = ENAMETOOLONG;
    return snprintf(paths->from, PATH_MAX, "%s%s", merge->hidden, part) < PATH_MAX &&
           snprintf(paths->to, PATH_MAX, "%s%s", merge->commit->path, part) < PATH_MAX;
}

/* ---- Planning ---- */

static bool holds_files(const char *folder, bool *holds)
{
    Arena arena = { 0 };
    FileEntries entries;
    bool listed = fs_list(folder, &entries, &arena);
    for (size_t i = 0; listed && !*holds && i < entries.count; i++)
        *holds = !entry_is_hidden(entries.at[i]) && !entry_is_folder(entries.at[i]);
    arena_free(&arena);
    return listed;
}

static bool add_move(PartitionMerge *merge, const char *part, bool replaces)
{
    Move move = { arena_text(&merge->arena, part, strlen(part)), replaces };
    return move.part ? ARENA_PUSH(&merge->arena, merge->moves, merge->count, move, merge->err)
                     : error_no_memory(merge->err);
}

static bool plan_entries(PartitionMerge *merge, const char *staged);

static bool plan_folder(PartitionMerge *merge, const char *staged)
{
    const char *part = staged + strlen(merge->hidden);
    MovePaths paths;
    struct stat status;
    if (!spell_paths(merge, part, &paths))
        return false;
    if (lstat(paths.to, &status) != 0)
        return errno == ENOENT && add_move(merge, part, false);
    bool is_partition = !S_ISDIR(status.st_mode);
    if (!is_partition &&
        !(holds_files(staged, &is_partition) && holds_files(paths.to, &is_partition)))
        return false;
    if (!is_partition)
        return plan_entries(merge, staged);
    if (S_ISDIR(status.st_mode) && (merge->commit->flags & TR_COMMIT_REPLACE))
        return add_move(merge, part, true);
    error_run(merge->err, "output \"%s\" already exists, and has the partition \"%s\"",
              merge->commit->name, part + 1);
    return error_hint(merge->err, S_ISDIR(status.st_mode)
                                      ? "Remove that first with rmf, or run with --overwrite."
                                      : "It is no plain folder, so remove it first with rmf.");
}

static bool plan_entries(PartitionMerge *merge, const char *staged)
{
    Arena arena = { 0 };
    FileEntries entries;
    bool planned = fs_list(staged, &entries, &arena);
    for (size_t i = 0; planned && i < entries.count; i++)
        planned = entry_is_hidden(entries.at[i]) || plan_folder(merge, entries.at[i].path);
    arena_free(&arena);
    return planned;
}

/* ---- Moving ---- */

/* Where they cannot be exchanged at once, the new one waits under a name that no run removes.
 * Overlayfs renames no folder of a lower layer, so there the old one is removed where it is. */
static bool exchange(const PartitionMerge *merge, const MovePaths *paths)
{
    if (renameat2(AT_FDCWD, paths->from, AT_FDCWD, paths->to, RENAME_EXCHANGE) == 0)
        return true;
    char waiting[PATH_MAX + LEFTOVER_NAME_SIZE];
    local_name_waiting(merge->commit, waiting);
    if ((errno != EINVAL && errno != EXDEV) || rename(paths->from, waiting) != 0)
        return false;
    if ((rename(paths->to, paths->from) == 0 ||
         (errno == EXDEV && tree_remove(AT_FDCWD, paths->to))) &&
        rename(waiting, paths->to) == 0)
        return true;
    error_system(merge->err, "cannot replace \"%s\"", paths->to);
    if (rename(paths->from, paths->to) == 0)
        rename(waiting, paths->from);
    else
        error_detail(merge->err, "The other version of it is whole, and is kept in %s.", waiting);
    return false;
}

/* Moving a folder takes the right to write in it, so it keeps that. */
static bool apply(const PartitionMerge *merge, Move move)
{
    MovePaths paths;
    if (!spell_paths(merge, move.part, &paths))
        return false;
    if (!move.replaces)
        return local_move_in(paths.from, paths.to);
    int fd = open(paths.from, OPEN_FOLDER);
    bool taken = fd >= 0 && local_take_permissions(paths.to, fd, S_IRWXU);
    descriptor_close(&fd);
    return taken && exchange(merge, &paths);
}

static void undo(const PartitionMerge *merge, Move move)
{
    MovePaths paths;
    spell_paths(merge, move.part, &paths);
    if (move.replaces)
        exchange(merge, &paths);
    else
        rename(paths.to, paths.from);
}

/* The old partition is about to be removed, so the new one must last. */
static bool sync_move(const PartitionMerge *merge, Move move)
{
    MovePaths paths;
    if (!move.replaces || !spell_paths(merge, move.part, &paths))
        return true;
    *strrchr(paths.to, '/') = '\0';
    int fd = open(paths.to, OPEN_FOLDER);
    bool synced = fd >= 0 && tree_sync(fd);
    descriptor_close(&fd);
    return synced;
}

/* These are beside the partitions, and a folder need not have the first two. */
static bool move_marks(const PartitionMerge *merge)
{
    static const char *const marks[] = { "/.pig_schema", "/.pig_header", "/" SUCCESS_FILE };
    MovePaths paths;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (!spell_paths(merge, marks[i], &paths) ||
            (rename(paths.from, paths.to) != 0 && errno != ENOENT))
            return false;
    }
    return true;
}

static bool apply_all(const PartitionMerge *merge)
{
    size_t done = 0;
    while (done < merge->count && apply(merge, merge->moves[done]))
        done++;
    bool moved = done == merge->count;
    for (size_t i = 0; moved && i < done; i++)
        moved = sync_move(merge, merge->moves[i]);
    if (moved && move_marks(merge))
        return true;
    int cause = errno;
    while (done-- > 0)
        undo(merge, merge->moves[done]);
    errno = cause;
    return false;
}

bool local_merge_partitions(const TrCommit *commit, const char *hidden, bool moves, Error *err)
{
    PartitionMerge merge = { commit, hidden, .err = err };
    bool merged = plan_entries(&merge, hidden) && (!moves || apply_all(&merge));
    int cause = errno;
    arena_free(&merge.arena);
    errno = cause;
    return merged;
}
