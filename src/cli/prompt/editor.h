/* editor.h - reading lines with libedit: editing, history, completion and pasting.
 * Only one Editor may exist, as a process has only one terminal. */
#ifndef TROTTER_CLI_PROMPT_EDITOR_H
#define TROTTER_CLI_PROMPT_EDITOR_H

#include "session/session.h"

typedef struct Editor Editor;

/* Completion looks at `scope`, which is borrowed. */
Editor *editor_new(const ScriptScope *scope, Error *err);
void editor_free(Editor *editor); /* Accepts NULL. */

/* Appends a line to `entry`, the unfinished statement. False at the end of the input, after a
 * signal that asks us to stop, and on failure, which alone sets `err`. */
bool editor_read_line(Editor *editor, Buffer *entry, Error *err);

/* Adds an entry to the history, and to the file that keeps it between runs. */
void editor_remember(Editor *editor, const char *entry, size_t length);

#endif
