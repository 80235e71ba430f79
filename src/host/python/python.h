/* python.h - functions written in Python, which the system's python3 runs as a child process.
 *
 * REGISTER starts a process that runs the file and lists its functions. Each call in a script then
 * has a process to itself, which sees the call's rows in order, a batch at a time; so whatever a
 * function keeps in globals, its answers depend neither on threads nor on where batches are cut.
 *
 *     script.c    REGISTER, and the callbacks of each function
 *     process.c   the child, and bytes to and from it
 *     request.c   values on their way to Python
 *     reply.c     values on their way back, converted to their declared types
 *     host.py     the other side, which the build embeds; it also describes the exchange */
#ifndef TROTTER_HOST_PYTHON_PYTHON_H
#define TROTTER_HOST_PYTHON_PYTHON_H

#include "base/buffer.h"
#include "function/registry.h"
#include "runtime/settings.h"

/* Whether this is a name for Python after REGISTER's USING. */
bool python_is_language(const char *name);

/* A relative `path` is sought in the working folder, then in `script_folder`. `package` is the name
 * after AS, or NULL. The functions replace those of the same names from earlier files. */
bool python_register(Registry *registry, const char *path, const char *language,
                     const char *package, const char *script_folder, const Settings *settings,
                     Span where, Error *err);
/* The same for a file that was read elsewhere. */
bool python_register_source(Registry *registry, const char *path, const Buffer *source,
                            const Settings *settings, Error *err);

#endif
