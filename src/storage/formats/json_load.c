/* json_load.c - JsonLoader: which key goes to which field.
 *
 * A key that equals a field's name takes that field. In the first object that a file has for a
 * tuple of the schema, any other key is tied to the free field at its position, and later objects
 * keep those ties. They are noted on the file, for all threads. A thread that finds no note waits
 * for the earlier slices, and only if there is still none has it met the first object itself.
 *
 * Scalars are given as their text, which the plan casts as it would PigStorage's. */
#include "storage/formats/formats.h"
#include "storage/formats/json_line.h"
#include "value/bag.h"

#include <stdlib.h>

typedef struct Key {
    Value text;
    size_t field;
    bool is_name;
} Key;

/* The keys of one node in one file, in order. Their texts follow them. */
typedef struct Ties {
    FileNote note;
    size_t node;
    size_t count;
    Key keys[];
} Ties;

/* A field of the schema, at any depth. */
typedef struct Node {
    const Field *field;
    struct Node *members;
    size_t number;
    const InputFile *file; /* That `ties` are for. */
    const Ties *ties;
} Node;

typedef struct Loader {
    const Field *declared; /* By the argument. */
    Node root;
    size_t node_count;
    Arena nodes;
    JsonLine line;
    const Decoder *decoder;
    Context *context;
} Loader;

/* A tuple that is being filled. */
typedef struct Filling {
    const Ties *ties;
    Value *cells;
    bool *named; /* The fields that have been given by name, which no tie may take. */
} Filling;

void json_loader_open(TrCall *call)
{
    if (call->option_count > 1) {
        tr_fail(call, "too many arguments: it takes one, the schema");
        return;
    }
    const Field *declared = call->option_count ? tr_parse_schema(call, call->options[0]) : NULL;
    Loader *loader = tr_alloc(call, sizeof *loader);
    if (loader)
        *loader = (Loader){ .declared = declared };
    call->state = loader;
}

void json_loader_close(TrCall *call)
{
    Loader *loader = call->state;
    arena_free(&loader->nodes);
    json_line_free(&loader->line);
}

const Field *json_loader_schema(TrCall *call, const char *path)
{
    const Field *schema = ((const Loader *)call->state)->declared;
    if (!schema && path)
        schema = pig_schema_read(call, path);
    if (schema && schema->count > 0)
        return schema;
    if (!context_failed(call_context(call))) {
        tr_fail(call, "it needs a schema, and the input has no .pig_schema");
        error_hint(&call_context(call)->error,
                   "List the fields, as in JsonLoader('id:int, name:chararray'). If this script "
                   "stores the input, put \"exec;\" after that STORE.");
    }
    return NULL;
}

static bool build_node(Loader *loader, Node *node, const Field *field)
{
    *node = (Node){ .field = field, .number = loader->node_count++ };
    if (!field->fields)
        return true;
    size_t count = field->type == TR_MAP ? 1 : field->count;
    node->members = ARENA_ARRAY(&loader->nodes, Node, count);
    for (size_t i = 0; node->members && i < count; i++) {
        if (!build_node(loader, &node->members[i], &field->fields[i]))
            return false;
    }
    return node->members || error_no_memory(&loader->context->error);
}

/* ---- Ties ---- */

static int compare_keys(const void *a, const void *b)
{
    Value first = ((const Key *)a)->text;
    Value second = ((const Key *)b)->text;
    if (first.length != second.length)
        return first.length < second.length ? -1 : 1;
    return memcmp(first.as.text, second.as.text, first.length);
}

static const Key *find_key(const Key *keys, size_t count, Value text)
{
    return bsearch(&(Key){ .text = text }, keys, count, sizeof *keys, compare_keys);
}

static bool find_ties(Node *node, const InputFile *file)
{
    if (node->file == file)
        return true;
    for (const FileNote *note = file->notes; note; note = note->next) {
        if (((const Ties *)note)->node == node->number) {
            node->ties = (const Ties *)note;
            node->file = file;
            return true;
        }
    }
    return false;
}

static bool note_ties(InputFile *file, const Node *node, const Key *keys, size_t count)
{
    size_t size = sizeof(Ties) + count * sizeof *keys;
    for (size_t i = 0; i < count; i++)
        size += keys[i].text.length;
    Ties *ties = malloc(size);
    if (!ties)
        return false;
    *ties = (Ties){ { file->notes }, node->number, count };
    char *texts = (char *)(ties->keys + count);
    for (size_t i = 0; i < count; i++) {
        ties->keys[i] = keys[i];
        ties->keys[i].text.as.text = memcpy(texts, keys[i].text.as.text, keys[i].text.length);
        texts += keys[i].text.length;
    }
    qsort(ties->keys, count, sizeof *keys, compare_keys);
    file->notes = &ties->note;
    return true;
}

static bool tie_keys(Loader *loader, const Node *node, json_t *object)
{
    Context *context = loader->context;
    const Field *tuple = node->field;
    Key *keys = context_alloc(context, 2 * tuple->count * sizeof *keys);
    if (!keys)
        return false;
    size_t names = 0;
    for (size_t i = 0; i < tuple->count; i++) {
        const char *name = tuple->fields[i].name;
        if (name)
            keys[names++] = (Key){ value_text(name, strlen(name)), i, true };
    }
    qsort(keys, names, sizeof *keys, compare_keys);
    size_t count = names;
    void *member = json_object_iter(object);
    for (size_t i = 0; member && i < tuple->count; i++) {
        Value text = json_line_key(&loader->line, json_object_iter_key(member), context);
        if (text.type == TR_NULL)
            return false;
        const char *name = tuple->fields[i].name;
        if (!find_key(keys, names, text) && !(name && json_object_get(object, name)))
            keys[count++] = (Key){ text, i, false };
        member = json_object_iter_next(object, member);
    }
    return note_ties(loader->decoder->chunk->file, node, keys, count) ||
           error_no_memory(&context->error);
}

static bool settle_ties(Loader *loader, Node *node, json_t *object)
{
    const Chunk *chunk = loader->decoder->chunk;
    if (find_ties(node, chunk->file))
        return true;
    if (!chunk->starts_file && !context_await_turn(loader->context))
        return error_set(&loader->context->error, ERROR_INTERRUPTED, NOWHERE, "interrupted");
    return find_ties(node, chunk->file) ||
           (tie_keys(loader, node, object) && find_ties(node, chunk->file));
}

/* ---- Values ---- */

static bool begin_tuple(Loader *loader, const Node *node, Filling *filling)
{
    size_t count = node->field->count;
    Value *cells = context_alloc(loader->context, count * (sizeof(Value) + sizeof(bool)));
    if (!cells)
        return false;
    memset(cells, 0, count * (sizeof(Value) + sizeof(bool)));
    *filling = (Filling){ node->ties, cells, (bool *)(cells + count) };
    return true;
}

/* The cell that a key fills, or NULL. */
static Value *claim_cell(Filling *filling, Value text)
{
    const Key *key = find_key(filling->ties->keys, filling->ties->count, text);
    if (!key || (filling->named[key->field] && !key->is_name))
        return NULL;
    filling->named[key->field] = key->is_name;
    return &filling->cells[key->field];
}

static void take_flat(void *filling, Value key, Value value)
{
    Value *cell = claim_cell(filling, key);
    if (cell)
        *cell = value;
}

static Value convert(Loader *loader, Node *node, const json_t *member);

/* With no fields declared, a tuple is the object's values in order. */
static Value convert_bare_tuple(Loader *loader, json_t *object)
{
    Value *cells = context_cells(loader->context, json_object_size(object));
    size_t count = 0;
    for (void *member = json_object_iter(object); cells && member;
         member = json_object_iter_next(object, member))
        cells[count++] =
            json_line_text(&loader->line, json_object_iter_value(member), loader->context);
    return cells ? value_tuple(cells, count) : tr_null();
}

static Value convert_tuple(Loader *loader, Node *node, json_t *object)
{
    if (!node->members)
        return convert_bare_tuple(loader, object);
    Filling filling;
    if (!settle_ties(loader, node, object) || !begin_tuple(loader, node, &filling))
        return tr_null();
    const TrInput *input = &loader->decoder->input;
    for (void *member = json_object_iter(object); member;
         member = json_object_iter_next(object, member)) {
        Value key = json_line_key(&loader->line, json_object_iter_key(member), loader->context);
        Value *cell = key.type == TR_NULL ? NULL : claim_cell(&filling, key);
        if (!cell)
            continue;
        size_t field = (size_t)(cell - filling.cells);
        if (node != &loader->root || !input->wanted ||
            (field < input->width && input->wanted[field]))
            *cell = convert(loader, &node->members[field], json_object_iter_value(member));
    }
    return value_tuple(filling.cells, node->field->count);
}

/* An item that is no object is the first field of its tuple. */
static Value convert_bag(Loader *loader, Node *node, const json_t *array)
{
    BagBuilder bag = bag_begin(loader->context);
    for (size_t i = 0; i < json_array_size(array) && !context_failed(loader->context); i++) {
        const json_t *item = json_array_get(array, i);
        if (json_is_object(json_line_container(item))) {
            Value tuple = convert_tuple(loader, node, json_line_container(item));
            if (tuple.type == TR_TUPLE)
                bag_add_tuple(&bag, tuple);
        } else {
            Value first = convert(loader, node->members, item);
            bag_add(&bag, &first, 1);
        }
    }
    return bag_end(&bag);
}

static Value convert_map(Loader *loader, Node *node, json_t *object)
{
    Value *cells = context_cells(loader->context, 2 * json_object_size(object));
    size_t count = 0;
    for (void *member = json_object_iter(object); cells && member;
         member = json_object_iter_next(object, member)) {
        Value value = convert(loader, node->members, json_object_iter_value(member));
        if (!node->members && value.type == TR_BYTEARRAY)
            value.type = TR_CHARARRAY;
        cells[count++] =
            json_line_key(&loader->line, json_object_iter_key(member), loader->context);
        cells[count++] = value;
    }
    return context_failed(loader->context) ? tr_null() : value_map(cells, count / 2);
}

/* `node` is NULL where no type is declared. */
static Value convert(Loader *loader, Node *node, const json_t *member)
{
    json_t *container = json_line_container(member);
    Type type = node ? node->field->type : TR_BYTEARRAY;
    if (!container || !type_is_complex(type))
        return json_line_text(&loader->line, member, loader->context);
    if (json_is_array(container) != (type == TR_BAG))
        return context_warn(loader->context, loader->decoder->spec->where,
                            type == TR_BAG ? "a JSON object in place of an array became null"
                                           : "a JSON array in place of an object became null",
                            json_line_text(&loader->line, member, loader->context));
    if (type == TR_BAG)
        return convert_bag(loader, node, container);
    return (type == TR_MAP ? convert_map : convert_tuple)(loader, node, container);
}

static Value read_any_line(Loader *loader, Value record)
{
    Context *context = loader->context;
    Span where = loader->decoder->spec->where;
    json_t *object = json_line_parse(&loader->line, record, context);
    if (object) {
        const char *rest = loader->line.rest;
        if (rest + strspn(rest, ",] \t") < record.as.text + record.length)
            context_warn(context, where, "text after a line's JSON object was left out", record);
        return convert_tuple(loader, &loader->root, object);
    }
    if (loader->line.too_deep)
        error_set(&context->error, ERROR_RUN, where,
                  "\"%s\" has JSON nested deeper than the limit of %d levels",
                  loader->decoder->chunk->file->name, DEEPEST_VALUE);
    Cause cause = { .text = "a line that is not one whole JSON object became a row of nulls" };
    if (record.length > 0 &&
        (*record.as.text == '[' || (record.length == 1 && *record.as.text == '{')))
        cause.hint = "Each object must have a line to itself. jq -c '.[]' rewrites an array so, "
                     "and jq -c . indented objects.";
    context_count(context, where, &cause, record);
    Filling nulls;
    return begin_tuple(loader, &loader->root, &nulls)
               ? value_tuple(nulls.cells, loader->root.field->count)
               : tr_null();
}

Value json_loader_read(TrCall *call, Value record, const TrInput *input)
{
    Loader *loader = call->state;
    loader->decoder = input_decoder(input);
    loader->context = call_context(call);
    Node *root = &loader->root;
    if (!root->field &&
        !build_node(loader, root, loader->declared ? loader->declared : input->schema))
        return tr_null();
    Filling filling;
    if (find_ties(root, loader->decoder->chunk->file) && begin_tuple(loader, root, &filling) &&
        json_line_read_flat(record, take_flat, &filling))
        return value_tuple(filling.cells, root->field->count);
    return read_any_line(loader, record);
}
