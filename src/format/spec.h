/* spec.h - what a LOAD or STORE names, resolved while the script is planned.
 * The functions here return NULL after an error. */
#pragma once

#include "fs/paths.h"
#include "function/binding.h"

typedef struct Codec Codec;

/* See partitions.h. */
typedef struct PartitionKey {
    const char *name;    /* Of its column. */
    const char *spelled; /* As a folder has it. */
    size_t column;       /* For a STORE, its place in the relation. */
} PartitionKey;

typedef struct Partitions {
    PartitionKey *keys; /* Outermost first. */
    size_t count;
} Partitions;

size_t partitions_index(const Partitions *partitions, const char *name); /* Or SIZE_MAX. */

typedef struct LoadSpec {
    const char *location; /* As written. */
    Span where;
    Callee callee;
    LoadFunction function;
    TrSource source;  /* What source_of gave, but with no `measure` if it has lines after all. */
    Field schema;     /* What the source or the stored files declare; perhaps unknown. */
    const char *note; /* From the source's `schema` to its other instances, or NULL. */
    const char *schema_files; /* As in TrScan. */
    bool is_declared;         /* The LOAD has an AS. */
    bool has_partitions;      /* The source wants them, though there may be none. */
    Partitions partitions;
    const Callee *caster; /* As in TrListing, or NULL. */
    Paths paths;
    Paths real_paths; /* The same without links, as they were when it was planned. */
    const InputFiles
        *share;           /* If set, what this process reads, in place of all that `paths` name. */
    size_t stores_before; /* The STOREs that stand above it in the script. */
} LoadSpec;

typedef struct StoreSpec {
    const char *location; /* As written. */
    Span where;
    Callee callee;
    StoreFunction function;
    Field schema; /* Without the partition columns. */
    Partitions partitions;
    const char *path;      /* Absolute; NULL for standard output, or if a sink needs none. */
    const char *real_path; /* Likewise, without links. */
    const Codec *codec;    /* NULL for none. */
    TrFolder folder;
    const size_t *sole_part; /* If set, all that this process writes goes to this part. */
    /* The planner sets these, for .pig_schema, when the rows come straight from an ORDER. */
    const size_t *sort_columns;
    const bool *sort_descending;
    size_t sort_count;
    size_t stores_before;
} StoreSpec;

typedef struct StorageScope {
    Registry *registry;
    const Settings *settings;
    GuardedArena *arena;
    Error *err;
    size_t stores_before;
} StorageScope;

/* PigStorage, TextLoader and their kin, for registry_add_builtins. */
const TrPlugin *storage_builtins(void);

/* Relative paths are fixed against the present working folder. The input need not exist yet. */
LoadSpec *load_spec_new(StorageScope scope, const char *location, Span where, Callee callee);
/* The first file that a LOAD of this location would read, or NULL if there is none yet. */
const char *load_first_file(StorageScope scope, const char *location);
/* The output of a STREAM command, which messages call `name`. */
const LoadSpec *load_spec_of_command(StorageScope scope, const char *name, Span where,
                                     Callee callee);
StoreSpec *store_spec_new(StorageScope scope, const char *location, Span where, Callee callee,
                          const Field *schema);
/* DUMP: rows in parentheses on standard output. */
StoreSpec *store_spec_dump(StorageScope scope, Span where, const Field *schema);

TrSource source_of(LoadFunction function); /* A loader is given an adapter. */

static inline bool load_reads_command(const LoadSpec *load)
{
    return !load->paths.folder;
}

/* What a property puts in the place of line ends, or NULL. */
const char *load_record_end(const LoadSpec *load, const Settings *settings);

/* Whether the LOAD takes in the place where the STORE writes. */
bool load_reads_store(const LoadSpec *load, const StoreSpec *store);
/* Whether it means the rows that the STORE will write there. A LOAD that stands above a STORE means
 * the folder that the STORE replaces, if there is one. */
bool load_awaits_store(const LoadSpec *load, const StoreSpec *store);

/* Shared by load_spec.c and store_spec.c. */
void *spec_fail_at(Error *err, Span where);
const char *spec_copy_name(const char *name, GuardedArena *arena); /* Accepts NULL. */
const char *spec_without_links(const char *path, GuardedArena *arena);
