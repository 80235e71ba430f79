/* paths.h - from the location in a LOAD or STORE to the files that it means.
 * A location is resolved while the script is planned: --map-path is
 * applied, "file:" is taken off, and a relative path is fixed against the working folder. Folders
 * and globs are looked at only when the job starts. */
#pragma once

#include "base/guarded.h"
#include "fs/input_file.h"
#include "runtime/settings.h"

#include <stdatomic.h>

typedef struct Paths {
    const char *folder; /* The working folder, with a slash at its end. */
    const char **items; /* Each absolute or with a scheme, or "-" for standard input. */
    size_t count;
} Paths;

typedef struct InputFile {
    const char *path;
    const char *name; /* For messages. */
    uint64_t size;
    bool regular;
    TrFileInfo info;
    uint64_t from; /* In a share of the input, only the lines that start between these bytes. */
    uint64_t to;   /* 0 stands for the end. */
    _Atomic size_t first_width; /* The fields of its first line; 0 until that has been read. */
} InputFile;

typedef struct InputFiles {
    InputFile *items;
    size_t count;
    Arena arena;
} InputFiles;

static inline bool path_is_standard_stream(const char *path)
{
    return path[0] == '-' && !path[1];
}

/* One path, made absolute unless it is "-". NULL after an error. */
const char *path_resolve_local(const char *location, const Settings *settings, GuardedArena *arena,
                               Error *err);
/* Puts fs.defaultFS before a bare path, if it applies and no map does. NULL after an error. */
const char *path_qualify(const char *location, const Settings *settings, char room[PATH_MAX],
                         Error *err);
/* Both, for where data lies. */
const char *path_resolve(const char *location, const Settings *settings, GuardedArena *arena,
                         Error *err);
/* A list of paths and globs, with commas between them. */
bool paths_resolve(Paths *paths, const char *location, const Settings *settings,
                   GuardedArena *arena, Error *err);

/* The first file or folder that exists. NULL if there is none, and on failure. */
const char *paths_first(const Paths *paths, GuardedArena *arena, Error *err);
/* Whether they may take in `folder`, or something inside it. */
bool paths_may_reach(const Paths *paths, const char *folder);

/* Which files to list. Zeroed, it takes them all. */
typedef struct FileChoice {
    enum {
        FILES_ALL = 0,
        FILES_OF_FIRST_PARTITION = 1, /* These two may be joined. Both take those in none. */
        FILES_OF_LAST_PARTITION = 2,
        FILES_FIRST = 4, /* Just one. */
    } kind;
    /* Optional. Whether to take a file, or to look into a folder. It gets InputFile's `name`. */
    bool (*admits)(void *self, const char *name, bool is_folder);
    void *self;
} FileChoice;

bool entry_is_hidden(FileEntry entry); /* From LOAD. */
bool entry_is_folder(FileEntry entry);

/* These fill a zeroed list, each folder in name order. The caller frees it, even after a failure.
 * The second gives one file at most. */
bool paths_list(const Paths *paths, FileChoice choice, InputFiles *files, Error *err);
bool folder_first_file(const char *folder, InputFiles *files, Error *err);
void input_files_free(InputFiles *files);
