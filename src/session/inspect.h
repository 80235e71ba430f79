/* inspect.h - the commands that look at relations. Each takes an alias or the statement's
 * input, and with neither, the latest relation. */
#pragma once

#include "session/commands.h"

bool prepare_describe(ScriptScope *scope, QueuedCommand *queued, Error *err);

bool prepare_dump(ScriptScope *scope, QueuedCommand *queued, Error *err);
bool run_dump(Session *session, const QueuedCommand *queued, Error *err);

bool prepare_show(ScriptScope *scope, QueuedCommand *queued, Error *err);
bool run_show(Session *session, const QueuedCommand *queued, Error *err);

bool prepare_plot(ScriptScope *scope, QueuedCommand *queued, Error *err);
bool run_plot(Session *session, const QueuedCommand *queued, Error *err);

bool prepare_summarize(ScriptScope *scope, QueuedCommand *queued, Error *err);
bool run_summarize(Session *session, const QueuedCommand *queued, Error *err);

/* For EXPLAIN and ILLUSTRATE: the targets are an alias's DUMP, or all of a script's outputs. */
bool prepare_plans(ScriptScope *scope, QueuedCommand *queued, Error *err);
bool run_explain(Session *session, const QueuedCommand *queued, Error *err);
bool run_illustrate(Session *session, const QueuedCommand *queued, Error *err);

bool command_prints_rows(const QueuedCommand *queued); /* DUMP, SHOW, PLOT or SUMMARIZE. */
