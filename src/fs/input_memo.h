/* input_memo.h - what is at the remote paths that inputs have named lately.
 * Choosing a loader, finding a schema and listing for the job each ask about the same path, and
 * each answer takes a server's time. Only what was found is kept. The session clears the memo
 * whenever files may have changed: after a job or a command, and when its client calls. Any thread
 * may use it. */
#pragma once

#include "fs/fs.h"

void input_memo_add(const char *path, const TrFileInfo *info); /* It may be lost. */
bool input_memo_find(const char *path, TrFileInfo *info);
void input_memo_clear(void);
