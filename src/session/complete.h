/* complete.h - what the word before the cursor could become. It knows nothing of terminals. */
#pragma once

#include "session/session.h"

typedef struct Completions {
    size_t start;      /* Where the word starts in the text; a candidate replaces it from there. */
    Words words;       /* In order, and each once. */
    const char *after; /* To follow the word, if there is but one. */
} Completions;

/* `text` is the unfinished statement, up to the cursor. The result lives in `arena`, and is empty
 * if memory runs out. */
Completions complete(const ScriptScope *scope, const char *text, Arena *arena);
