/* catalog.h - the inside of the registry, for the files that fill it, search it and print it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "function/registry.h"

#include <limits.h>

typedef struct Entry {
    const TrPlugin *tables;
    const char *origin; /* The plugin's file; NULL for builtins. */
    void *handle;       /* From dlopen, to know a library that is registered again. */
    bool automatic;     /* It is a bundled plugin that nobody registered, and so comes last. */
    bool supersedes;    /* Its rows hide those of the same names that its package had before. */
    /* Its rows depend on a call's constructor arguments, so its host makes it anew for each call.
     * It answers only to the name as the script spelled it. */
    bool per_call;
    /* What another process needs to register it again: */
    const char *library;      /* a shared object's absolute path, */
    const Buffer *source;     /* or what a host has made it from (see host/host.h), */
    const char *const *files; /* and the files that this needs: absolute paths, then NULL. */
} Entry;

typedef enum RowKind {
    ROW_FUNCTION,
    ROW_LOADER,
    ROW_STORER,
    ROW_SOURCE,
    ROW_SINK,
    ROW_FILE_SYSTEM,
    ROW_KIND_COUNT
} RowKind;

typedef struct Hosts Hosts;

struct Registry {
    Arena arena; /* Holds the rest, and unloads the plugins when it is freed. */
    Entry *entries;
    size_t count;
    const char *missing_jars; /* In quotes, between commas; or NULL. */
    size_t call_count;
    bool skips_checks; /* In a cluster's task, whose submitter has checked the same plugins. */
    struct BundledIndex *bundled; /* NULL until it is first needed. No rewind touches it. */
    /* Set by hosts_attach. `resolve` may add an entry for a name that was not found. */
    Hosts *hosts;
    bool (*resolve)(Registry *registry, RowKind kind, const char *name, Span where, Error *err);
    /* Adds the entry that one call needs in place of a `per_call` one. */
    bool (*configure)(Registry *registry, const Entry *entry, const struct Callee *callee,
                      Error *err);
};

/* Any descriptor: each kind begins with its name. */
typedef struct Row {
    const char *name;
} Row;

typedef struct Match {
    const Entry *entry; /* NULL when there is none. */
    const Row *row;
    RowKind kind;
    const Entry *rival; /* Another plugin that fits the name as well. */
} Match;

/* A copy whose rows have our sizes; NULL if memory ran out. `sizes` may be NULL. */
const TrPlugin *tables_copy(Arena *arena, const TrPlugin *given, const TrSizes *sizes);

/* The kind whose names this one shares: to a script a source is a loader, and a sink a storer. */
RowKind row_namespace(RowKind kind);
const char *row_kind_name(RowKind kind);
const Row *entry_row(const Entry *entry, RowKind kind, size_t index); /* NULL at the end. */
const char *last_name_part(const char *name);                         /* What follows the dots. */

/* Walks all rows of a kind's namespace, in the order added. It starts out zeroed. */
typedef struct RowCursor {
    const Entry *entry;
    const Row *row;
    RowKind kind;
    size_t entry_index, index;
} RowCursor;

bool next_row(const Registry *registry, RowKind kind, RowCursor *at);

Match registry_find(const Registry *registry, RowKind kind, const char *name);
/* For a function that is another name for a builtin, that builtin; otherwise the match itself. */
Match registry_follow(const Registry *registry, Match match);

/* Whether a script's `name` can mean the row of this package and name. */
bool name_fits(const char *name, const char *package, const char *row_name);

/* A row of a bundled plugin, as the index lists it. */
typedef struct BundledRow {
    RowKind kind;
    const char *file, *package, *name, *extensions;
    unsigned flags;
} BundledRow;

typedef struct BundledIndex {
    Arena arena;
    BundledRow *rows;
    size_t count;
} BundledIndex;

const BundledIndex *bundled_index(Registry *registry, Error *err); /* NULL on failure. */
void bundled_index_free(BundledIndex *index);                      /* Accepts NULL. */

/* Remembers a jar that is not there, for the message about a name that is not either. */
bool registry_miss_jar(Registry *registry, const char *path, const char *why, Error *err);
/* Where a file such as "piggybank.so" lies among the bundled ones; false if it does not. */
bool bundled_path(const char *file, char path[PATH_MAX]);
/* Checks the entry's rows, and copies its origin. */
bool registry_add_checked(Registry *registry, Entry entry, Span where, Error *err);
bool registry_load_bundled(Registry *registry, const char *file, Span where, Error *err);
/* Unless something registered has the name, asks `resolve`, then loads bundled plugins that do. */
bool registry_load_for_name(Registry *registry, RowKind kind, const char *name, Span where,
                            Error *err);

/* Such a name is answered with the Pig Latin for it, and never by a plugin that was not registered.
 */
bool is_sql_habit(const char *name);
/* Fails `err` for a name that registry_find did not find. */
void registry_explain_miss(Registry *registry, RowKind kind, const char *name, Span where,
                           Error *err);
