/* script.h - a mode's Pig Latin, in a session of the library. */
#pragma once

#include "flow/code.h"
#include "flow/options.h"
#include "flow/tree.h"

/* Whether a session takes the options that are meant for it. Says what is wrong. */
bool script_accepts(const FlowOptions *options);

/* Expands and parses the script, and runs nothing. Names and types must wait, as they may come from
 * files that a child has yet to store, and so must all after a command in back quotes.
 * Adds the expanded text to the digest, with the code that it names, as parameters may spell that.
 * False, once reported, is a mistake. */
bool script_check(const FlowAction *action, FlowParams params, const FlowOptions *options,
                  FlowCode *code);

/* The rest of a worker's life: it takes over the signals and the allocator. */
bool script_run(const FlowAction *action, FlowParams params, const FlowOptions *options,
                const char *profile);
