/* rehearsal.h - finds a script's later mistakes before it removes a file.
 *
 * A command that changes files runs before the next statement is resolved, since that statement may
 * depend on it. So before a removal, the statements from there on are first interpreted as under
 * -c, in a copy of the scope, and all that this has set up is dropped again.
 *
 * A rehearsal must never refuse a sound script. It stops at a statement whose meaning depends on a
 * file that the skipped work may write: a LOAD whose fields may come from a stored schema, a
 * REGISTER, or a script that is called. It also stops at back quotes, which must run only once. */
#pragma once

#include "session/session.h"

bool statement_calls_script(const Statement *statement);
bool statement_may_remove(const Statement *statement);

/* Fails for a mistake that follows a removal; one that comes before any is left to the real run.
 * `*covered` becomes the number of statements from which another rehearsal would see no more. It
 * is all of them only if this one came to the end. */
bool rehearse(ScriptScope *scope, const Source *source, StatementList statements, size_t *covered,
              Error *err);

/* The interpreter asks before each statement of a rehearsal. False stops it. */
bool rehearsal_admits(ScriptScope *scope, const Statement *statement, Error *err);
