#include "value/copy.h"

#include "value/bag.h"

size_t value_footprint(Value value)
{
    if (value.type == TR_TUPLE || value.type == TR_MAP)
        return cells_footprint(value.as.fields, value_cell_count(value));
    if (value.type != TR_BAG)
        return type_has_bytes(value.type) ? padded_length(value.length) : 0;
    const Bag *bag = value.as.bag;
    return bag->large ? 0 : sizeof *bag + cells_footprint(bag->first.tuples, bag->first.count);
}

static const Bag *copy_bag(const Bag *bag, char **room)
{
    if (bag->large) {
        bag_pin(bag);
        return bag;
    }
    Bag *copy = (Bag *)*room;
    *room += sizeof *copy;
    *copy = *bag;
    copy->first.tuples = cells_copy_to(bag->first.tuples, bag->first.count, room);
    return copy;
}

Value value_copy_to(Value value, char **room)
{
    if (type_has_bytes(value.type))
        value.as.text = bytes_copy_to(value, room);
    else if (value.type == TR_BAG)
        value.as.bag = copy_bag(value.as.bag, room);
    else if (type_is_complex(value.type))
        value.as.fields = cells_copy_to(value.as.fields, value_cell_count(value), room);
    return value;
}

bool value_keep(Value *value, Arena *arena)
{
    if (!type_has_pointer(value->type))
        return true;
    char *room = arena_alloc(arena, value_footprint(*value));
    if (room)
        *value = value_copy_to(*value, &room);
    return room != NULL;
}

static const void *moved(const void *pointer, ptrdiff_t distance)
{
    return (const void *)((uintptr_t)pointer + (uintptr_t)distance); // NOLINT(*-no-int-to-ptr)
}

static const Value *relocate_cells(const Value *cells, size_t count, ptrdiff_t distance)
{
    for (size_t i = 0; i < count; i++) {
        if (type_has_pointer(cells[i].type))
            value_relocate((Value *)&cells[i], distance);
    }
    return moved(cells, distance);
}

void value_relocate(Value *value, ptrdiff_t distance)
{
    if (type_has_bytes(value->type)) {
        value->as.text = moved(value->as.text, distance);
    } else if (value->type == TR_TUPLE || value->type == TR_MAP) {
        value->as.fields = relocate_cells(value->as.fields, value_cell_count(*value), distance);
    } else if (value->type == TR_BAG && !value->as.bag->large) {
        BagBlock *block = &((Bag *)value->as.bag)->first;
        block->tuples = relocate_cells(block->tuples, block->count, distance);
        value->as.bag = moved(value->as.bag, distance);
    }
}
