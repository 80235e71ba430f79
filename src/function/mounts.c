#include "function/mounts.h"

#include "fs/fs.h"
#include "function/catalog.h"

static void unmount_all(void *slot)
{
    if (*(Mounts **)slot)
        mounts_clear(*(Mounts **)slot);
}

/* A rewind that unloads the plugin passes this point first, and so unmounts. */
static const TrFileSystem *find(void *owner, const char *scheme, Error *err)
{
    Registry *registry = owner;
    const TrFileSystem *found;
    if (!registry_file_system(registry, scheme, NOWHERE, &found, err) || !found)
        return NULL;
    Mounts **slot = ARENA_NEW(&registry->arena, Mounts *); /* Empty, should deferring fail. */
    if (!slot || !arena_defer(&registry->arena, unmount_all, slot)) {
        error_no_memory(err);
        return NULL;
    }
    *slot = client_current()->mounts;
    return found;
}

static void stop_serving(void *client)
{
    ((Client *)client)->mounts = NULL;
}

bool registry_serve_files(Registry *registry, const Settings *settings, Error *err)
{
    Mounts *mounts = ARENA_NEW(&registry->arena, Mounts);
    if (!mounts || !arena_defer(&registry->arena, stop_serving, client_current()))
        return error_no_memory(err);
    *mounts = (Mounts){ .find = find, .owner = registry, .settings = settings };
    client_current()->mounts = mounts;
    return true;
}
