/* sh.h - the commands of `sh` and of back quotes. */
#pragma once

#include "base/buffer.h"

/* Has `shell` run the command, waits for it, and fails if it does. Its standard output is ours when
 * `output` is NULL, and is otherwise appended there, up to `limit` bytes. */
bool child_run(const char *shell, const char *command, Buffer *output, size_t limit, Error *err);
