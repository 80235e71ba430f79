#include "fs/partition_path.h"

#include <ctype.h>
#include <stdlib.h>

bool name_is_partition(const char *name)
{
    size_t key_length = strcspn(name, "=/");
    return key_length > 0 && name[key_length] == '=';
}

bool partition_next(const char **path, PartitionFolder *folder)
{
    for (const char *slash; (slash = strchr(*path, '/'));) {
        const char *name = *path;
        *path = slash + 1;
        if (name_is_partition(name)) {
            const char *value = strchr(name, '=') + 1;
            *folder = (PartitionFolder){ name, (size_t)(value - 1 - name), value,
                                         (size_t)(slash - value) };
            return true;
        }
    }
    return false;
}

bool partition_has_key(const PartitionFolder *folder, const char *key)
{
    return strncmp(folder->key, key, folder->key_length) == 0 && !key[folder->key_length];
}

bool partition_find(const char *path, const char *key, PartitionFolder *folder)
{
    while (partition_next(&path, folder)) {
        if (partition_has_key(folder, key))
            return true;
    }
    return false;
}

/* Beyond Hive's rule, a first "_" is escaped where it would hide the folder or stand for null. */
void partition_escape(Buffer *out, const char *text, size_t length, bool is_key)
{
    bool guards_start =
        is_key || (length == strlen(NULL_PARTITION) && memcmp(text, NULL_PARTITION, length) == 0);
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte < ' ' || strchr("\"#%'*/:=?\\\x7F{[]^", byte) ||
            (i == 0 && guards_start && byte == '_'))
            buffer_printf(out, "%%%02X", byte);
        else
            buffer_add_byte(out, (char)byte);
    }
}

size_t partition_unescape(char *out, const char *text, size_t length)
{
    size_t used = 0;
    for (size_t i = 0; i < length; i++) {
        bool is_escape = text[i] == '%' && i + 2 < length && isxdigit((unsigned char)text[i + 1]) &&
                         isxdigit((unsigned char)text[i + 2]);
        out[used++] = is_escape ? (char)strtol((char[]){ text[i + 1], text[i + 2], '\0' }, NULL, 16)
                                : text[i];
        i += is_escape ? 2 : 0;
    }
    return used;
}
