#include "fs/private_folder.h"

#include "base/child.h"
#include "base/interrupt.h"
#include "fs/tree.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* Never replaces a file. */
static bool copy_file(int from_folder, const char *from, int to_folder, const char *to, mode_t mode)
{
    int source = openat(from_folder, from, O_RDONLY | O_CLOEXEC);
    int copy =
        source < 0 ? -1 : openat(to_folder, to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0)
        sent = interrupt_signal() ? -1 : sendfile(copy, source, NULL, 16 * MIB);
    if (sent < 0 && copy >= 0)
        unlinkat(to_folder, to, 0);
    descriptor_close(&source);
    descriptor_close(&copy);
    return sent == 0;
}

static bool for_each_free_name(const PrivateFolder *folder, const char *listed,
                               bool (*visit)(const PrivateFolder *, const char *name,
                                             const char *at_home))
{
    DIR *listing = opendir(listed);
    if (!listing)
        return false;
    bool visited = true;
    for (const struct dirent *entry; visited && (entry = readdir(listing));) {
        char at_home[PATH_MAX + NAME_MAX + 2];
        snprintf(at_home, sizeof at_home, "%s/%s", folder->home, entry->d_name);
        visited = name_is_dots(entry->d_name) || folder->is_taken(folder->owner, entry->d_name) ||
                  visit(folder, entry->d_name, at_home);
    }
    int cause = errno;
    closedir(listing);
    errno = cause;
    return visited;
}

static bool link_home(const PrivateFolder *folder, const char *name, const char *at_home)
{
    return symlinkat(at_home, folder->fd, name) == 0;
}

static bool copy_entry(int from_folder, const char *from, int to_folder, const char *to);

static bool copy_folder(int from_folder, const char *from, int to_folder, const char *to,
                        mode_t mode)
{
    if (mkdirat(to_folder, to, mode | S_IRWXU) != 0 && errno != EEXIST)
        return false;
    int target = openat(to_folder, to, OPEN_FOLDER);
    int source = target < 0 ? -1 : openat(from_folder, from, OPEN_FOLDER);
    DIR *listing = source < 0 ? NULL : fdopendir(source);
    bool copied = listing != NULL;
    for (const struct dirent *entry; copied && (errno = 0, entry = readdir(listing));) {
        const char *name = entry->d_name;
        copied = name_is_dots(name) || copy_entry(source, name, target, name);
    }
    int cause = errno;
    if (listing)
        closedir(listing);
    else
        descriptor_close(&source);
    descriptor_close(&target);
    errno = cause;
    return copied && cause == 0;
}

/* Links are left out, as are the modules that Python compiles for its own use. */
static bool copy_entry(int from_folder, const char *from, int to_folder, const char *to)
{
    struct stat file;
    if (fstatat(from_folder, from, &file, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    mode_t mode = file.st_mode & ACCESSPERMS;
    if (S_ISDIR(file.st_mode) && strcmp(from, "__pycache__") != 0)
        return copy_folder(from_folder, from, to_folder, to, mode);
    return !S_ISREG(file.st_mode) || copy_file(from_folder, from, to_folder, to, mode);
}

static bool copy_home(const PrivateFolder *folder, const char *name, const char *at_home)
{
    return copy_entry(folder->fd, name, AT_FDCWD, at_home);
}

bool private_folder_make(PrivateFolder *folder, const char *parent, const char *kind)
{
    snprintf(folder->path, sizeof folder->path, "%s/trotter-%s-XXXXXX", parent, kind);
    folder->made = mkdtemp(folder->path) != NULL;
    folder->fd = folder->made ? open(folder->path, OPEN_FOLDER) : -1;
    return folder->fd >= 0 && for_each_free_name(folder, folder->home, link_home);
}

bool private_folder_copy_in(const PrivateFolder *folder, const char *path, const char *name,
                            mode_t mode)
{
    return copy_file(AT_FDCWD, path, folder->fd, name, mode);
}

bool private_folder_keep_new_files(const PrivateFolder *folder)
{
    return !folder->made || for_each_free_name(folder, folder->path, copy_home);
}

void private_folder_remove(PrivateFolder *folder)
{
    if (folder->made) {
        descriptor_close(&folder->fd);
        folder->made = !tree_remove(AT_FDCWD, folder->path);
    }
}
