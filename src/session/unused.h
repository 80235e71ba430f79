/* unused.h - the check that a script uses each -p that it is given. */
#pragma once

#include "session/session.h"

/* In both, `given` is a copy of the reader from before the script was parsed. */
bool unused_any(const Session *session, const ScriptReader *given);
/* Counts each among the session's warnings, and so fails under --strict. */
bool unused_count(Session *session, const ScriptReader *given, Error *err);
