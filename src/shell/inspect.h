/* inspect.h - the commands that look at relations. Without an alias, each takes the latest. */
#ifndef TROTTER_SHELL_INSPECT_H
#define TROTTER_SHELL_INSPECT_H

#include "shell/commands.h"

bool prepare_describe(Scope *scope, Task *task, Error *err);

bool prepare_dump(Scope *scope, Task *task, Error *err);
bool run_dump(Shell *shell, const Task *task, Error *err);

bool prepare_show(Scope *scope, Task *task, Error *err);
bool run_show(Shell *shell, const Task *task, Error *err);

bool prepare_plot(Scope *scope, Task *task, Error *err);
bool run_plot(Shell *shell, const Task *task, Error *err);

/* For EXPLAIN and ILLUSTRATE: the targets are an alias's DUMP, or all of a script's outputs. */
bool prepare_plans(Scope *scope, Task *task, Error *err);
bool run_explain(Shell *shell, const Task *task, Error *err);
bool run_illustrate(Shell *shell, const Task *task, Error *err);

bool task_prints_rows(const Task *task); /* Whether it is a DUMP, SHOW or PLOT. */

#endif
