/* braces.h - finding the members of a glob's {a,b,c} that match nothing. */
#pragma once

#include "fs/paths.h"
#include "runtime/context.h"

/* Counts each against `where`, but fails for one of the settings' `required_glob`.
 * `arena` is left as it was. */
bool braces_check(const Paths *paths, Span where, GuardedArena *arena, Context *context);
