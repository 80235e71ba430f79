#include "format/spec.h"

#include <errno.h>
#include <unistd.h>

void *spec_fail_at(Error *err, Span where)
{
    error_locate(err, where);
    return NULL;
}

const char *spec_copy_name(const char *name, GuardedArena *arena)
{
    return name ? guarded_text(arena, name, strlen(name)) : NULL;
}

/* A link that leads nowhere yet may come to lead to any output, so it stands for the root. */
const char *spec_without_links(const char *path, GuardedArena *arena)
{
    char resolved[PATH_MAX];
    if (path_is_standard_stream(path))
        return path;
    if (fs_canonical(path, resolved))
        return spec_copy_name(resolved, arena);
    return !fs_exists(path) && errno == ENOENT ? "/" : path;
}

bool load_reads_store(const LoadSpec *load, const StoreSpec *store)
{
    return store->path && (paths_may_reach(&load->paths, store->path) ||
                           paths_may_reach(&load->real_paths, store->real_path));
}

bool load_awaits_store(const LoadSpec *load, const StoreSpec *store)
{
    return load_reads_store(load, store) &&
           (load->stores_before > store->stores_before || !fs_exists(store->path));
}
