/* zip.h - the members of a zip file, such as a jar. Each function leaves errno for error_system. */
#pragma once

#include "base/buffer.h"

/* Appends the file's central directory to `directory`. What is no zip file fails with ENOEXEC. */
bool zip_read_directory(const char *path, Buffer *directory);
/* The record of the member with this name, or NULL. */
const char *zip_find(const Buffer *directory, const char *name);
/* Appends a member's bytes to `out`. One past `limit` bytes fails with EFBIG. */
bool zip_extract(const char *path, const char *record, size_t limit, Buffer *out);
