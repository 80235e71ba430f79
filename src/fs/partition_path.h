/* partition_path.h - folders named key=value, as Hive spells them. */
#pragma once

#include "base/buffer.h"

#define NULL_PARTITION "__HIVE_DEFAULT_PARTITION__"

/* Both parts point into a path, and still have their escapes. */
typedef struct PartitionFolder {
    const char *key;
    size_t key_length;
    const char *value;
    size_t value_length;
} PartitionFolder;

bool name_is_partition(const char *name); /* Of one folder. */

/* Finds the next such folder in `*path`, and moves past it. What follows the last slash is no
 * folder. */
bool partition_next(const char **path, PartitionFolder *folder);
/* The outermost one that has this key, which is spelled as in a path. */
bool partition_find(const char *path, const char *key, PartitionFolder *folder);
bool partition_has_key(const PartitionFolder *folder, const char *key);

void partition_escape(Buffer *out, const char *text, size_t length, bool is_key);
size_t partition_unescape(char *out, const char *text, size_t length); /* It never grows. */
