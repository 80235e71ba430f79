/* file.h - whole reads and writes on descriptors. Each leaves errno for error_system. */
#pragma once

#include "base/buffer.h"

#include <sys/types.h>

bool file_write(int fd, const void *bytes, size_t length);
bool file_write_at(int fd, const void *bytes, size_t length, uint64_t offset);

/* Returns the bytes read, which are fewer than `length` only at the end of the file, or -1. */
ssize_t file_read_at(int fd, void *bytes, size_t length, uint64_t offset);

/* Each appends a small file, such as a script, to `out`. One past `limit` bytes fails with EFBIG.
 */
bool file_read_all(int fd, size_t limit, Buffer *out);
bool file_load(const char *path, size_t limit, Buffer *out);
