/* registry.h - the functions, loaders and storers that a script can name.
 * Builtins and plugins alike arrive as a TrPlugin. It belongs to the interpreter's thread. */
#pragma once

#include "base/arena.h"

#include <trotter/io.h>

typedef struct Registry Registry;

enum {
    MOST_STATE_CELLS = 64 /* In an aggregate's state. */
};

Registry *registry_new(Error *err);     /* It starts with the builtin functions. */
void registry_free(Registry *registry); /* Accepts NULL. Unloads the plugins. */

/* Borrows the tables. */
bool registry_add_builtins(Registry *registry, const TrPlugin *tables, Error *err);

/* REGISTER of a shared object or a jar. `script_folder` is searched first. */
bool registry_load(Registry *registry, const char *path, const char *script_folder, Span where,
                   Error *err);

typedef struct RegistryMark {
    ArenaMark arena;
    struct Entry *entries;
    size_t count;
    const char *missing_jars;
    size_t call_count;
} RegistryMark;

RegistryMark registry_mark(const Registry *registry);
/* Unloads all that was added after the mark. No plan may still refer to it. */
void registry_rewind(Registry *registry, RegistryMark mark);

/* The rows of one function. They need not be neighbours. */
typedef struct Overloads {
    const TrFunction *first;
    bool builtin;
} Overloads;

const TrFunction *overload_after(const TrFunction *function); /* NULL after the last. */

/* A name may leave out any leading parts of its package; builtins then come before plugins. A
 * bundled plugin is loaded when nothing else has the name. A miss fails, with the near miss. */
bool registry_function(Registry *registry, const char *name, Span where, Overloads *found,
                       Error *err);

/* The same for one call, whose constructor arguments may decide what overloads there are. */
struct Callee;
bool registry_function_for(Registry *registry, const struct Callee *callee, Overloads *found,
                           Error *err);

/* What USING names. One of the two is set, or neither where an extension has no owner. */
typedef struct LoadFunction {
    const TrSource *source;
    const TrLoader *loader;
    bool builtin;
} LoadFunction;

typedef struct StoreFunction {
    const TrSink *sink;
    const TrStorer *storer;
    bool builtin;
} StoreFunction;

bool registry_source(Registry *registry, const char *name, Span where, LoadFunction *found,
                     Error *err);
bool registry_sink(Registry *registry, const char *name, Span where, StoreFunction *found,
                   Error *err);

/* By the extension of `path`, or by a scheme such as "s3". A miss is no failure, and gives NULL.
 * The plugin that was registered last wins. A row with TR_NEEDS_USING claims only a `bare` path. */
bool registry_source_for(Registry *registry, const char *path, bool bare, Span where,
                         LoadFunction *found, Error *err);
bool registry_sink_for(Registry *registry, const char *path, Span where, StoreFunction *found,
                       Error *err);
bool registry_file_system(Registry *registry, const char *scheme, Span where,
                          const TrFileSystem **found, Error *err);

/* Counts from 1, to tell the calls in a script apart. */
size_t registry_next_call_number(Registry *registry);

/* Visits the name of each function, loader and storer, for help and completion. Those of bundled
 * plugins are among them, loaded or not. A name may come more than once. */
typedef void NameVisitor(void *self, const char *name);
bool registry_visit_names(Registry *registry, NameVisitor *visit, void *self, Error *err);

/* Each table of descriptors in the order added; NULL past the last. */
const TrPlugin *registry_tables(const Registry *registry, size_t index);
