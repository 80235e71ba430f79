/* document.h - reads a YAML file by its expected shape. What has another shape is reported with
 * its file and line, and reading goes on, so that one run shows every mistake. */
#pragma once

#include "flow/support.h"

#include <yaml.h>

typedef struct YamlFile {
    const char *path;
    yaml_document_t document;
} YamlFile;

/* `place` is FILE:LINE. */
PRINTS(2) void mistake_at(const char *place, const char *format, ...);
size_t mistake_count(void);

/* Returns the root, or NULL if the file is empty or after a mistake. Close it either way. */
yaml_node_t *document_open(YamlFile *file, const char *path);
void document_close(YamlFile *file);
const char *document_place(const YamlFile *file, const yaml_node_t *node);

/* Each gives NULL or -1 after a mistake. `what` is the key that the node is the value of. */
const char *document_text(YamlFile *file, const yaml_node_t *node, const char *what);
int document_choice(YamlFile *file, const yaml_node_t *node, const char *what,
                    const char *const *names, size_t count);

/* The items of a list in turn, and then NULL. Any other value is a list of one. */
yaml_node_t *document_item(YamlFile *file, yaml_node_t *node, size_t index);

/* The pairs of a mapping in turn. Start with a zeroed one. A key with no value is an empty mapping.
 */
typedef struct YamlPair {
    size_t next;
    const char *name;
    yaml_node_t *key;
    yaml_node_t *value;
} YamlPair;

bool document_next_pair(YamlFile *file, const yaml_node_t *node, const char *what, YamlPair *pair);
/* Puts each key's value at the key's place in `values`, which start as NULL. */
void document_keys(YamlFile *file, const yaml_node_t *node, const char *what,
                   const char *const *keys, size_t count, yaml_node_t **values);
