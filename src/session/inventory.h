/* inventory.h - for --check: all that a script names and that is not there, so that one run lists
 * what a migration needs. */
#pragma once

#include "session/session.h"

/* Follows a mistake. Reports each missing function, loader and storer but the one at `mistake`. */
void inventory_report(ScriptScope *scope, const Source *source, StatementList statements,
                      const Error *mistake);
