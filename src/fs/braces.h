/* braces.h - finding the members of a glob's {a,b,c} that match nothing. */
#ifndef TROTTER_FS_BRACES_H
#define TROTTER_FS_BRACES_H

#include "fs/paths.h"
#include "runtime/context.h"

/* Counts each against `where`. `arena` is left as it was. */
bool braces_check(const Paths *paths, Span where, GuardedArena *arena, Context *context);

#endif
