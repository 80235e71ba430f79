/* code.h - the files of code that an action names, so that an edit to one makes it run again. */
#pragma once

#include "flow/support.h"

/* Start with `digest` and `script` filled in, and the rest zeroed. */
typedef struct FlowCode {
    FlowDigest *digest;
    const char *script; /* The action's file. Names are sought beside it, and in the tree. */
    const char **seen;
    size_t seen_count;
} FlowCode;

/* Adds to the digest each file that a word of `text` names, if it has the extension of code, and
 * likewise those that a script among them names. Nothing is parsed, so this also serves commands
 * and scripts with back quotes; a file too many only costs a run. */
void code_add_named(FlowCode *code, const char *text);
