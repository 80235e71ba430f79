/* private_folder.h - a folder for a child that needs names which the working folder lacks, or has
 * with another meaning. It links to all else in the working folder, which is left as it is.
 * These leave errno. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* Its owner sets the first three members. Zeroed, it stands for no folder. */
typedef struct PrivateFolder {
    const char *home; /* The working folder. */
    /* Whether the owner will give the name a meaning of its own. */
    bool (*is_taken)(const void *owner, const char *name);
    const void *owner;
    bool made;
    int fd; /* While it is made. */
    char path[PATH_MAX];
} PrivateFolder;

/* Makes it in `parent`, with `kind` in its name. Remove it even after a failure. */
bool private_folder_make(PrivateFolder *folder, const char *parent, const char *kind);
bool private_folder_copy_in(const PrivateFolder *folder, const char *path, const char *name,
                            mode_t mode);
/* Copies the files and folders that the child has made to the working folder. It replaces none. */
bool private_folder_keep_new_files(const PrivateFolder *folder);
void private_folder_remove(PrivateFolder *folder); /* If that fails, the next call tries again. */
