/* catalog.h - the inside of the registry, for the files that fill it, search it and print it. */
#ifndef TROTTER_FUNCTION_CATALOG_H
#define TROTTER_FUNCTION_CATALOG_H

#include "base/arena.h"
#include "base/buffer.h"
#include "function/registry.h"

typedef struct Entry {
    const TrPlugin *tables;
    const char *origin; /* The plugin's file; NULL for builtins. */
    const void *handle; /* From dlopen, to know a library that is registered again. */
    bool supersedes;    /* Its rows hide those of the same names that its package had before. */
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
    const char *skipped_jar; /* The last one that had no plugin in its place. */
    size_t call_count;
    /* Set by hosts_attach. `resolve` may add an entry for a name that was not found. */
    Hosts *hosts;
    bool (*resolve)(Registry *registry, RowKind kind, const char *name, Span where, Error *err);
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

const char *row_extensions(RowKind kind, const Row *row); /* NULL if it claims none. */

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

/* Loads a plugin, such as "piggybank.so", from among the bundled ones alone, if it is there. */
bool registry_load_bundled(Registry *registry, const char *file, Span where, Error *err);

/* Fails `err` for a name that registry_find did not find. */
void registry_explain_miss(const Registry *registry, RowKind kind, const char *name, Span where,
                           Error *err);

#endif
