#include "shred.h"

#include "common/decimals.h"

static TrValue stored_decimal(TrCall *call, const Element *element, TrValue number)
{
    Unscaled unscaled = 0;
    decimal_to_unscaled(call, number, element->precision, element->scale, element->name, &unscaled);
    uint64_t halves[] = { __builtin_bswap64((uint64_t)(unscaled >> 64)),
                          __builtin_bswap64((uint64_t)unscaled) };
    return tr_bytes(call, halves, sizeof halves);
}

/* An untyped field may hold any value, which is then stored as it prints. */
static inline TrValue stored(TrCall *call, const Element *element, TrValue value)
{
    if (element->physical == PHYSICAL_FIXED)
        return stored_decimal(call, element, value);
    bool is_text = value.type == TR_CHARARRAY || value.type == TR_BYTEARRAY;
    return element->physical == PHYSICAL_BYTES && !is_text ? tr_cast(call, value, TR_CHARARRAY)
                                                           : value;
}

/* Gives each column under the element an entry. */
static void add_levels(const Shredder *shredder, const Element *element, unsigned repetition,
                       unsigned definition)
{
    for (size_t i = 0; i < element->count; i++)
        add_levels(shredder, &element->children[i], repetition, definition);
    if (element->count)
        return;
    Shreds *column = &shredder->columns[element->column];
    column->element = element;
    if (element->repeats)
        bytes_add_byte(&column->repetitions, (uint8_t)repetition);
    bytes_add_byte(&column->definitions, (uint8_t)definition);
}

static void shred(const Shredder *shredder, const Element *element, TrValue value,
                  unsigned repetition);

static void shred_members(const Shredder *shredder, const Element *group, TrValue tuple,
                          unsigned repetition)
{
    for (size_t i = 0; i < group->count; i++)
        shred(shredder, &group->children[i], tr_field(tuple, i), repetition);
}

static void shred_bag(const Shredder *shredder, const Element *items, TrValue bag,
                      unsigned repetition)
{
    const Element *item = items->children;
    bool is_struct = item->count && item->logical == LOGICAL_NONE;
    const Element *members = is_struct && !shredder->pig_lists ? item : items;
    TrBagReader reader = tr_bag_read(shredder->call, bag);
    for (const TrValue *tuple; (tuple = tr_bag_next(&reader)); repetition = items->repeats)
        shred_members(shredder, members, *tuple, repetition);
}

static void shred_map(const Shredder *shredder, const Element *pairs, TrValue map,
                      unsigned repetition)
{
    for (size_t i = 0; i < map.length; i++, repetition = pairs->repeats) {
        shred(shredder, &pairs->children[0], map.as.fields[2 * i], repetition);
        shred(shredder, &pairs->children[1], map.as.fields[2 * i + 1], repetition);
    }
}

static void shred(const Shredder *shredder, const Element *element, TrValue value,
                  unsigned repetition)
{
    if (value.type == TR_NULL) {
        add_levels(shredder, element, repetition, element->definition - 1);
    } else if (!element->count) {
        add_levels(shredder, element, repetition, element->definition);
        value = stored(shredder->call, element, value);
        bytes_add(&shredder->columns[element->column].values, &value, sizeof value);
    } else if (element->logical == LOGICAL_NONE) {
        shred_members(shredder, element, value, repetition);
    } else if (element->logical == LOGICAL_MAP ? !value.length
                                               : !tr_bag_size(shredder->call, value)) {
        add_levels(shredder, element, repetition, element->definition);
    } else if (element->logical == LOGICAL_MAP) {
        shred_map(shredder, element->children, value, repetition);
    } else {
        shred_bag(shredder, element->children, value, repetition);
    }
}

static void shred_flat(const Shredder *shredder, const Element *element, const TrValue *values,
                       size_t rows)
{
    Shreds *column = &shredder->columns[element->column];
    uint8_t *levels = bytes_room(&column->definitions, rows);
    TrValue *out = bytes_room(&column->values, rows * sizeof *out);
    if (!levels || !out)
        return;
    size_t present = 0;
    for (size_t r = 0; r < rows; r++) {
        levels[r] = values[r].type != TR_NULL;
        if (values[r].type != TR_NULL)
            out[present++] = stored(shredder->call, element, values[r]);
    }
    column->element = element;
    column->definitions.length += rows;
    column->values.length += present * sizeof *out;
}

void shred_field(const Shredder *shredder, const Element *element, const TrValue *values,
                 size_t rows)
{
    if (!element->count)
        shred_flat(shredder, element, values, rows);
    for (size_t r = 0; element->count && r < rows; r++)
        shred(shredder, element, values[r], 0);
}
