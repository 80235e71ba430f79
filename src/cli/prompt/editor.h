/* editor.h - reading lines with libedit: editing, history, completion and pasting.
 * Only one Editor may exist, as a process has only one terminal. */
#pragma once

#include <trotter/trotter.h>

typedef struct Editor Editor;

/* The lines of an unfinished statement. Start with a zeroed one, and free `text`. */
typedef struct PromptEntry {
    char *text; /* NULL until there is a line. */
    size_t length;
    size_t last_line; /* Where the text that was read last starts. */
    bool interrupted; /* Something else was printed between its lines. */
    int failure;      /* The errno of a failed read. */
} PromptEntry;

/* Borrows `session`, for completion. Sets errno on failure. */
Editor *editor_new(TrSession *session);
void editor_free(Editor *editor); /* Accepts NULL. */

/* Appends a line to `entry`, or several, and may edit those that it has. False at the end of the
 * input, after a signal that asks us to stop, and on failure. */
bool editor_read_line(Editor *editor, PromptEntry *entry);

/* Adds an entry to the history, and to the file that keeps it between runs. */
void editor_remember(Editor *editor, const char *entry, size_t length);
