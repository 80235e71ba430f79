/* unused.h - the check that a script uses each -p that it is given. */
#ifndef TROTTER_SESSION_UNUSED_H
#define TROTTER_SESSION_UNUSED_H

#include "session/shell.h"

/* In both, `given` is a copy of the reader from before the script was parsed. */
bool unused_any(const Shell *shell, const ScriptReader *given);
/* Counts each among the shell's warnings, and so fails under --strict. */
bool unused_count(Shell *shell, const ScriptReader *given, Error *err);

#endif
