#include "flow/document.h"

#include <errno.h>

static size_t mistakes;

void mistake_at(const char *place, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say_at(place, "error: ", format, args);
    va_end(args);
    mistakes++;
}

size_t mistake_count(void)
{
    return mistakes;
}

const char *document_place(const YamlFile *file, const yaml_node_t *node)
{
    return lasting_printf("%s:%zu", file->path, node ? node->start_mark.line + 1 : 1);
}

static bool load(YamlFile *file, yaml_parser_t *parser, const char *text, yaml_document_t *document)
{
    if (yaml_parser_load(parser, document))
        return true;
    size_t line = parser->problem_mark.line + 1;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += text[i] == '\n';
    const char *context = parser->context ? lasting_printf(" %s on line %zu", parser->context,
                                                           parser->context_mark.line + 1)
                                          : "";
    mistake_at(lasting_printf("%s:%zu", file->path, line), "this is not YAML: %s%s",
               parser->problem ? parser->problem : "out of memory", context);
    return false;
}

yaml_node_t *document_open(YamlFile *file, const char *path)
{
    *file = (YamlFile){ .path = path };
    size_t length;
    const char *text = lasting_file(path, &length);
    yaml_parser_t parser;
    if (!text || !yaml_parser_initialize(&parser)) {
        mistake_at(path, "cannot read the file: %s", strerror(errno));
        return NULL;
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    yaml_document_t rest;
    bool loaded = load(file, &parser, text, &file->document) && load(file, &parser, text, &rest);
    if (loaded) {
        const yaml_node_t *more = yaml_document_get_root_node(&rest);
        if (more)
            mistake_at(document_place(file, more), "the file has a second YAML document");
        yaml_document_delete(&rest);
    }
    yaml_parser_delete(&parser);
    return loaded ? yaml_document_get_root_node(&file->document) : NULL;
}

void document_close(YamlFile *file)
{
    yaml_document_delete(&file->document);
}

static bool is_absent(const yaml_node_t *node)
{
    return !node || (node->type == YAML_SCALAR_NODE && node->data.scalar.length == 0 &&
                     node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE);
}

const char *document_text(YamlFile *file, const yaml_node_t *node, const char *what)
{
    if (is_absent(node))
        mistake_at(document_place(file, node), "\"%s\" has no value", what);
    else if (node->type != YAML_SCALAR_NODE)
        mistake_at(document_place(file, node),
                   "\"%s\" needs a text here, not a list or a mapping; try quotes around it", what);
    else if (memchr(node->data.scalar.value, 0, node->data.scalar.length))
        mistake_at(document_place(file, node), "\"%s\" holds a NUL character", what);
    else
        return lasting_printf("%s", (const char *)node->data.scalar.value);
    return NULL;
}

int document_choice(YamlFile *file, const yaml_node_t *node, const char *what,
                    const char *const *names, size_t count)
{
    const char *text = document_text(file, node, what);
    if (!text)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(names[i], text) == 0)
            return (int)i;
    }
    mistake_at(document_place(file, node), "\"%s\" cannot have \"%s\"", what, text);
    say_nearest(text, names, count);
    return -1;
}

yaml_node_t *document_item(YamlFile *file, yaml_node_t *node, size_t index)
{
    if (!node || node->type != YAML_SEQUENCE_NODE)
        return index == 0 ? node : NULL;
    const yaml_node_item_t *item = node->data.sequence.items.start + index;
    return item < node->data.sequence.items.top ? yaml_document_get_node(&file->document, *item)
                                                : NULL;
}

static bool is_repeated(YamlFile *file, const yaml_node_pair_t *pairs, size_t index,
                        const char *name)
{
    for (size_t i = 0; i < index; i++) {
        const yaml_node_t *key = yaml_document_get_node(&file->document, pairs[i].key);
        if (key->type == YAML_SCALAR_NODE && !strcmp((const char *)key->data.scalar.value, name))
            return true;
    }
    return false;
}

bool document_next_pair(YamlFile *file, const yaml_node_t *node, const char *what, YamlPair *pair)
{
    if (is_absent(node))
        return false;
    if (node->type != YAML_MAPPING_NODE) {
        mistake_at(document_place(file, node), "\"%s\" needs pairs of the form KEY: VALUE", what);
        return false;
    }
    const yaml_node_pair_t *pairs = node->data.mapping.pairs.start;
    while (pairs + pair->next < node->data.mapping.pairs.top) {
        size_t index = pair->next++;
        pair->key = yaml_document_get_node(&file->document, pairs[index].key);
        pair->value = yaml_document_get_node(&file->document, pairs[index].value);
        if (!(pair->name = document_text(file, pair->key, what)))
            continue;
        if (!is_repeated(file, pairs, index, pair->name))
            return true;
        mistake_at(document_place(file, pair->key), "\"%s\" is given twice", pair->name);
    }
    return false;
}

void document_keys(YamlFile *file, const yaml_node_t *node, const char *what,
                   const char *const *keys, size_t count, yaml_node_t **values)
{
    for (YamlPair pair = { 0 }; document_next_pair(file, node, what, &pair);) {
        size_t key = 0;
        while (key < count && strcmp(keys[key], pair.name) != 0)
            key++;
        if (key < count) {
            values[key] = pair.value;
            continue;
        }
        mistake_at(document_place(file, pair.key), "unknown key \"%s\" in \"%s\"", pair.name, what);
        say_nearest(pair.name, keys, count);
    }
}
