/* shares.h - dividing the files of a LOAD, and the keys of an ORDER, among tasks. */
#pragma once

#include "cluster/messages.h"

/* The most tasks that can share the files. */
size_t files_most_tasks(const LoadSpec *spec, const InputFiles *files, const Settings *settings);
/* The files are laid end to end and cut into equal ranges. One that cannot be split goes to the
 * task in whose range it starts. */
const InputFiles *files_share(const LoadSpec *spec, const NodeFiles *listed, size_t task,
                              size_t tasks, const Settings *settings, GuardedArena *arena);

/* Sets the bounds in `exchange` from the samples that each of the sender's tasks has reported, so
 * that partitions are of about equal size. All records of a key fall in one. */
void keys_divide(Exchange *exchange, size_t partitions, const TaskReport *reports, size_t tasks,
                 GuardedArena *arena);
/* Prints "[first,last],..." of the partitions that each bucket in `samples` reaches. */
void keys_print_routes(Buffer *out, const Buffer *samples, const Exchange *exchange);
