/* registry.h - the functions, loaders and storers that a script can name.
 * Builtins and plugins alike arrive as a TrPlugin. It belongs to the interpreter's thread. */
#ifndef TROTTER_FUNCTION_REGISTRY_H
#define TROTTER_FUNCTION_REGISTRY_H

#include "base/error.h"

#include <trotter/udf.h>

typedef struct Registry Registry;

Registry *registry_new(Error *err);     /* It starts with the builtin functions. */
void registry_free(Registry *registry); /* Accepts NULL. Unloads the plugins. */

/* Borrows the tables. */
bool registry_add_builtins(Registry *registry, const TrPlugin *tables, Error *err);

/* REGISTER of a shared object or a jar. `script_folder` is searched first. */
bool registry_load(Registry *registry, const char *path, const char *script_folder, Span where,
                   Error *err);

/* By bare or qualified name. On a miss they fail, with the near miss or the REGISTER to add. */
const TrLoader *registry_loader(Registry *registry, const char *name, Span where, Error *err);
const TrStorer *registry_storer(Registry *registry, const char *name, Span where, Error *err);

/* Each table of descriptors in the order added, for help and completion; NULL past the last. */
const TrPlugin *registry_tables(const Registry *registry, size_t index);

#endif
