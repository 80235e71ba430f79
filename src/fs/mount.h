/* mount.h - calling a file system, for the files of this folder. */
#pragma once

#include "fs/fs.h"

enum {
    MEMO_SIZE = 16,
    MEMO_PATH_SIZE = 512,
};

typedef struct MemoEntry {
    char path[MEMO_PATH_SIZE];
    TrFileInfo info;
} MemoEntry;

struct Mount {
    Mount *next;
    const TrFileSystem *system;
    void *state;
    const Mounts *mounts;
    MemoEntry *memo; /* Room for MEMO_SIZE; see input_memo.h. The local mount has none. */
    size_t memo_count;
};

typedef struct FileCall {
    TrFileCall public; /* First, so that a callback finds the rest. */
    Mount *mount;
    Error *err; /* In a commit, the local file system words its own failures here. */
    const atomic_bool *abandoned; /* Or NULL. */
} FileCall;

Mount *mount_of(const char *path); /* Mounts it the first time. Leaves errno. */
FileCall file_call(Mount *mount);

extern const TrFileSystem local_file_system;
/* Adds to a local file's version what shows a later rewrite that lengthens it. It fails, with
 * errno, if the file or folder may not be read. */
bool local_pin(const char *path, TrFileInfo *info);
