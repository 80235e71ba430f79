#include "assemble.h"

enum {
    ENTRIES = 256, /* Decoded at once. A schema may have thousands of columns. */
    FEW_FIELDS = 16,
};

typedef struct Entries {
    uint8_t levels[2][STEP];
    TrValue values[ENTRIES];
} Entries;

static TrValue assemble(Assembler *assembler, const Node *node);

static bool refill(Assembler *assembler, Cursor *cursor)
{
    if (assembler->failed)
        return false;
    if (!cursor->entries)
        cursor->entries = malloc(sizeof(Entries));
    Entries *entries = cursor->entries;
    size_t count = entries ? smaller(column_available(&cursor->column), ENTRIES)
                           : out_of_memory(assembler->call);
    assembler->failed =
        !count || !column_read(&cursor->column, count, entries->values, entries->levels);
    cursor->next = 0;
    cursor->count = assembler->failed ? 0 : count;
    return !assembler->failed;
}

/* False after failing the call, as at the column's end. */
static inline bool has_entry(Assembler *assembler, Cursor *cursor)
{
    return cursor->next < cursor->count || refill(assembler, cursor);
}

/* Of the next entry. The column's end is like the start of a row. */
static inline unsigned repetition(Assembler *assembler, Cursor *cursor)
{
    bool has_more = !cursor_is_done(cursor) && has_entry(assembler, cursor);
    return has_more ? cursor->entries->levels[0][cursor->next] : 0;
}

static void *allocate(Assembler *assembler, size_t size)
{
    void *memory = tr_alloc(assembler->call, size + 1);
    assembler->made += size;
    assembler->failed |= !memory;
    return memory;
}

static TrValue take_scalar(Assembler *assembler, Cursor *cursor)
{
    TrValue value = cursor->entries->values[cursor->next++];
    const Column *column = &cursor->column;
    if (column->type->conversion != CONVERT_NOTHING) {
        column_type_convert(assembler->call, column->type, &value, 1);
    } else if (value.type >= TR_BYTEARRAY && column->values.encoding != RLE_DICTIONARY) {
        /* The row may go on in another page. */
        assembler->made += value.length;
        value =
            assembler->call->host->copy(assembler->call, value.type, value.as.text, value.length);
    }
    return value;
}

/* A null, or an empty bag or map, has one entry in each of its columns. */
static void pass_entries(Assembler *assembler, const Node *node)
{
    for (size_t c = node->first; c < node->end && has_entry(assembler, &assembler->cursors[c]); c++)
        assembler->cursors[c].next++;
}

static void assemble_children(Assembler *assembler, const Node *node, TrValue *fields)
{
    for (size_t i = 0; i < node->count; i++)
        fields[i] = assemble(assembler, &node->children[i]);
    if (node->children[node->count].shape)
        assemble(assembler, &node->children[node->count]);
}

static bool has_another_item(Assembler *assembler, const Node *node)
{
    return repetition(assembler, &assembler->cursors[node->first]) == node->shape->items->repeats &&
           !assembler->failed;
}

static TrValue assemble_tuple(Assembler *assembler, const Node *node)
{
    TrValue *fields = allocate(assembler, node->count * sizeof(TrValue));
    if (!fields)
        return tr_null();
    assemble_children(assembler, node, fields);
    return (TrValue){ TR_TUPLE, { (uint32_t)node->count }, { .fields = fields } };
}

static TrValue assemble_bag(Assembler *assembler, const Node *node, bool has_items)
{
    TrCall *call = assembler->call;
    TrValue few[FEW_FIELDS];
    size_t size = node->count * sizeof(TrValue);
    TrValue *fields = node->count <= FEW_FIELDS ? few : allocate(assembler, size);
    TrBagBuilder *bag = tr_bag_begin(call);
    for (size_t n = 1; fields && has_items; has_items = has_another_item(assembler, node), n++) {
        assemble_children(assembler, node, fields);
        tr_bag_add(call, bag, fields, node->count);
        assembler->made += size + sizeof(TrValue);
        if (n % ENTRIES == 0)
            tr_bag_tidy(call, bag, NULL, 0);
    }
    return tr_bag_end(call, bag);
}

static uint32_t hash_key(TrValue key)
{
    uint32_t hash = 2166136261;
    for (size_t i = 0; i < key.length; i++)
        hash = (hash ^ (uint8_t)key.as.text[i]) * 16777619;
    return hash;
}

/* Keeps the last value of each key, and returns the number of pairs. */
static size_t drop_repeated_keys(Assembler *assembler, TrValue *pairs, size_t count)
{
    uint32_t few[4 * FEW_FIELDS];
    size_t size = (size_t)2 << bit_width(count), kept = 0;
    uint32_t *slots = count < FEW_FIELDS ? few : allocate(assembler, size * sizeof *slots);
    if (!slots)
        return 0;
    memset(slots, 0, size * sizeof *slots);
    for (size_t i = 0; i < count; i++) {
        TrValue key = pairs[2 * i];
        size_t slot = hash_key(key) & (size - 1);
        while (slots[slot] && compare_bytes(pairs[2 * (size_t)slots[slot] - 2], key) != 0)
            slot = (slot + 1) & (size - 1);
        if (!slots[slot])
            slots[slot] = (uint32_t)++kept;
        memmove(&pairs[2 * (size_t)slots[slot] - 2], &pairs[2 * i], 2 * sizeof *pairs);
    }
    return kept;
}

static TrValue assemble_map(Assembler *assembler, const Node *node, bool has_items)
{
    TrValue few[2 * FEW_FIELDS], *pairs = few;
    size_t count = 0;
    for (size_t capacity = FEW_FIELDS; has_items; has_items = has_another_item(assembler, node)) {
        if (count == capacity) {
            capacity *= 2;
            TrValue *more = allocate(assembler, 2 * capacity * sizeof *pairs);
            if (!more)
                return tr_null();
            pairs = memcpy(more, pairs, 2 * count * sizeof *pairs);
        }
        TrValue read[2] = { 0 };
        assemble_children(assembler, node, read);
        if (read[1].type != TR_NULL && read[1].type != TR_CHARARRAY)
            read[1] = tr_cast(assembler->call, read[1], TR_CHARARRAY);
        pairs[2 * count] = read[1];
        pairs[2 * count + 1] = read[0];
        count += read[1].type != TR_NULL;
    }
    assembler->made += 2 * count * sizeof *pairs;
    return tr_map(assembler->call, pairs, drop_repeated_keys(assembler, pairs, count));
}

static TrValue assemble_uncast(Assembler *assembler, const Node *node)
{
    const Shape *shape = node->shape;
    Cursor *guide = &assembler->cursors[node->first];
    if (!shape || !has_entry(assembler, guide))
        return tr_null();
    if (!node->children)
        return take_scalar(assembler, guide);
    unsigned level = guide->entries->levels[1][guide->next];
    bool has_items = level >= (shape->items ? shape->items->definition : shape->definition);
    if (!has_items)
        pass_entries(assembler, node);
    if (level < shape->definition)
        return tr_null();
    if (!shape->items)
        return assemble_tuple(assembler, node);
    return (shape->field.type == TR_BAG ? assemble_bag : assemble_map)(assembler, node, has_items);
}

static TrValue assemble(Assembler *assembler, const Node *node)
{
    TrValue value = assemble_uncast(assembler, node);
    return node->cast ? assembler->call->host->cast(assembler->call, value, node->cast) : value;
}

TrValue assemble_field(Assembler *assembler, const Node *node)
{
    for (size_t c = node->first; c < node->end; c++) {
        Cursor *cursor = &assembler->cursors[c];
        if (repetition(assembler, cursor) != 0) {
            assembler->failed = !column_is_damaged(&cursor->column, "a row starts inside a list");
            return tr_null();
        }
    }
    return assemble(assembler, node);
}
