/* library.h - shared libraries that are loaded on first use, so that start-up does not pay for
 * them. Any thread may ask for one. None is ever unloaded. */
#pragma once

#include "base/error.h"

typedef struct Symbol {
    const char *name;
    void *pointer; /* To the function pointer that receives it. */
} Symbol;

typedef struct LazyLibrary {
    const char *file;
    const char *package;   /* Debian's, for the hint. */
    const Symbol *symbols; /* The last has no name. */
    bool loaded;
} LazyLibrary;

/* Once this has succeeded, the function pointers can be called. */
bool library_load(LazyLibrary *library, Error *err);
