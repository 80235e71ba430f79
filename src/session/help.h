/* help.h - the `help` command. */
#pragma once

#include "session/commands.h"

bool prepare_help(ScriptScope *scope, QueuedCommand *queued, Error *err);

const char *help_topic(size_t index); /* The statements that it explains; NULL past the last. */
