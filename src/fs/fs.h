/* fs.h - files on any file system, chosen by the scheme of their path.
 * A path is "scheme://...", absolute, or relative to the session's working folder. Functions that
 * take no Error leave errno, as system calls do, and fs_fail words it. Any thread may call them. */
#pragma once

#include "base/arena.h"
#include "base/client.h"
#include "runtime/settings.h"

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <trotter/io.h>

/* ---- The file systems that a session has used ---- */

typedef struct Mount Mount;

/* Its owner fills in the first four members, and hands it to the session's Client. */
typedef struct Mounts {
    /* NULL if no plugin has the scheme, and on failure. */
    const TrFileSystem *(*find)(void *owner, const char *scheme, Error *err);
    void *owner;
    const Settings *settings;
    /* The session's. Gives a location's local path: if it is remote, that of a copy which lasts as
     * long as `arena`. NULL after an error. */
    const char *(*fetch)(const char *location, const Settings *settings, Arena *arena, Error *err);
    Mount *first;
    char folder[PATH_MAX]; /* Where `cd` has gone, if that is not local; else empty. */
    bool obeys_default;    /* Bare paths lie on fs.defaultFS, as in Pig's cluster modes. */
} Mounts;

/* Unmounts all, before a plugin is unloaded. No file or commit may be open. */
void mounts_clear(Mounts *mounts);

/* ---- Paths ---- */

const char *path_base_name(const char *path);
size_t path_root_length(const char *path); /* Of "scheme://host", or 0 for a local path. */
/* Spells an absolute path without "." and "..", with one slash after each part, and with the root
 * that its file system prefers. */
void path_normalise(const char *path, char plain[PATH_MAX]);
/* The one spelling of a path that need not exist: absolute, and without links, "." or "..". */
bool fs_canonical(const char *path, char canonical[PATH_MAX]);
bool fs_mount(const char *path, Error *err); /* Fails if none has it. */

/* Where a script's relative locations lie. Programs still run in the client's local folder. */
const char *fs_working_folder(void);
bool fs_change_folder(const char *path);
/* The user's folder on fs.defaultFS, or "" where bare paths are local. */
bool fs_default_folder(char folder[PATH_MAX]);

/* ---- Looking ---- */

typedef struct FileEntry {
    const char *path;
    const TrFileInfo *info; /* NULL unless the listing told it. */
} FileEntry;

typedef struct FileEntries {
    FileEntry *at;
    size_t count;
} FileEntries;

bool fs_stat(const char *path, bool follow, TrFileInfo *info);
bool fs_exists(const char *path);
bool fs_is_folder(const char *path);
/* Gives a folder's entries, in name order. Those of "." are bare names. */
bool fs_list(const char *folder, FileEntries *entries, Arena *arena);
bool file_entries_add(FileEntries *entries, FileEntry entry, Arena *arena); /* Fails on NULL. */
void file_entries_sort(FileEntries *entries);
size_t fs_split_size(const char *path); /* 0 if any will do. */

/* ---- Reading ---- */

/* It may be copied, and read by several threads. Without `mount`, it is a bare descriptor. */
typedef struct OpenFile {
    TrOpenFile public;
    Mount *mount;
    const atomic_bool *abandoned; /* If it is set and becomes true, reads are cancelled. */
} OpenFile;

static inline OpenFile open_file_of(int descriptor)
{
    return (OpenFile){ .public.descriptor = descriptor };
}

/* Opens the version in `info`, and borrows its arguments. */
bool fs_open(const char *path, const TrFileInfo *info, OpenFile *file);
/* Returns the bytes read, which are fewer than `length` only at the end of the file, or -1. */
ssize_t fs_read(const OpenFile *file, void *bytes, size_t length, uint64_t offset);
bool fs_verify(const OpenFile *file); /* Fails with ESTALE if the file has changed. */
void fs_close(OpenFile *file);        /* Accepts a zeroed one, and leaves a bare descriptor open. */
/* Appends a small file, such as a script, to `out`. One past `limit` bytes fails with EFBIG. */
bool fs_load(const char *path, size_t limit, Buffer *out);

/* ---- Changing. Files are written through commit.h. ---- */

bool fs_remove(const char *path, bool recursive);
bool fs_make_folder(const char *path);
/* Fails with EXDEV if the file must be copied instead. */
bool fs_rename(const char *from, const char *to);

/* ---- Wording the last failure on this thread. Each returns false. ---- */

bool fs_fail(Error *err, const char *verb, const char *name);         /* cannot VERB "NAME": why */
bool fs_fail_reading(Error *err, const char *verb, const char *name); /* Also knows ESTALE. */
