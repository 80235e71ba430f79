#include "fs/input_memo.h"

#include "fs/mount.h"

void input_memo_add(const char *path, const TrFileInfo *info)
{
    Mount *mount = path_root_length(path) && strlen(path) < MEMO_PATH_SIZE ? mount_of(path) : NULL;
    if (!mount)
        return;
    pthread_mutex_lock(&client_current()->mounts_lock);
    MemoEntry *entry = &mount->memo[mount->memo_count++ % MEMO_SIZE];
    memcpy(entry->path, path, strlen(path) + 1);
    entry->info = *info;
    pthread_mutex_unlock(&client_current()->mounts_lock);
}

bool input_memo_find(const char *path, TrFileInfo *info)
{
    const Mount *mount = path_root_length(path) ? mount_of(path) : NULL;
    if (!mount)
        return false;
    bool found = false;
    pthread_mutex_lock(&client_current()->mounts_lock);
    for (size_t i = 0; !found && i < size_min(mount->memo_count, MEMO_SIZE); i++) {
        if ((found = strcmp(mount->memo[i].path, path) == 0))
            *info = mount->memo[i].info;
    }
    pthread_mutex_unlock(&client_current()->mounts_lock);
    return found;
}

void input_memo_clear(void)
{
    Client *client = client_current();
    pthread_mutex_lock(&client->mounts_lock);
    for (Mount *mount = client->mounts ? client->mounts->first : NULL; mount; mount = mount->next)
        mount->memo_count = 0;
    pthread_mutex_unlock(&client->mounts_lock);
}
