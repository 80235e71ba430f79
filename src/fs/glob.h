/* glob.h - the paths that a pattern with *, ?, [...] and {a,b} matches, on any file system. */
#pragma once

#include "fs/fs.h"

#define GLOB_MARKS "*?[{\\"

/* Gives the matches, hidden or not, in order and once each. Marks in the first `literal` bytes are
 * plain characters, as are all in a path that exists. Leaves errno. */
bool glob_match(const char *pattern, size_t literal, FileEntries *matches, Arena *arena);

/* The comma or brace that ends the member of {...} at `at`, or else the NUL. */
const char *glob_member_end(const char *at);
const char *glob_closing_brace(const char *open); /* Or the NUL. */
