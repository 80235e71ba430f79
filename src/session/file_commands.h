/* file_commands.h - ls, cat, cp and the rest, and their Hadoop forms after `fs`.
 * Paths are resolved as a LOAD's are. All commands take globs except rm and rmf, which do not in
 * Apache Pig either: a script must not remove more here than it does there. */
#pragma once

#include "session/commands.h"

/* For every file command; the command's name, or the word after `fs`, says which. */
bool prepare_file_command(ScriptScope *scope, QueuedCommand *queued, Error *err);
bool run_file_command(Session *session, const QueuedCommand *queued, Error *err);

/* Each takes any statement. A move does both. */
bool file_command_removes(const Statement *statement);
bool file_command_copies(const Statement *statement);

/* The forms that `fs` takes, as "-cp [-f] FROM... TO"; NULL past the last. */
const char *fs_usage(size_t index);
