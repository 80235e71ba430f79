/* numbering.c - ENUMERATE and SESSIONIZE, which append a number to each tuple of a bag. */
#include "everyday.h"

TrField numbered_schema(TrCall *call)
{
    const TrField *bag = call->params;
    TrField *fields = bag->count ? tr_alloc(call, (bag->count + 1) * sizeof *fields) : NULL;
    if (!fields)
        return (TrField){ .type = TR_BAG };
    memcpy(fields, bag->fields, bag->count * sizeof *fields);
    fields[bag->count] = (TrField){ .name = call->data, .type = TR_LONG };
    return (TrField){ .type = TR_BAG, .fields = fields, .count = bag->count + 1 };
}

static TrValue refuse_time(TrCall *call)
{
    tr_fail(call, "the bag's first field must be a datetime");
    return tr_hint(call, "Put the time first, as in bag.(time, page). ToDate makes one of text.");
}

TrField sessions_schema(TrCall *call)
{
    if (call->params->count && call->params->fields[0].type != TR_DATETIME)
        refuse_time(call);
    return numbered_schema(call);
}

/* A bag that is being built, with room for one of its tuples. */
typedef struct Numbered {
    TrBagBuilder *bag;
    TrValue *cells;
    size_t room;
} Numbered;

static void add_numbered(TrCall *call, Numbered *out, TrValue tuple, TrValue number)
{
    size_t width = call->params->count ? call->params->count : tuple.length;
    if (width >= out->room) {
        out->room = 2 * width + 1;
        out->cells = tr_alloc(call, out->room * sizeof *out->cells);
    }
    if (!out->cells)
        return;
    for (size_t i = 0; i < width; i++)
        out->cells[i] = tr_field(tuple, i);
    out->cells[width] = number;
    tr_bag_add(call, out->bag, out->cells, width + 1);
}

TrValue enumerate(TrCall *call, const TrValue *args)
{
    Numbered out = { .bag = tr_bag_begin(call) };
    TrBagReader reader = tr_bag_read(call, args[0]);
    int64_t index = 0;
    for (const TrValue *tuple; (tuple = tr_bag_next(&reader));)
        add_numbered(call, &out, *tuple, tr_long(++index));
    return tr_bag_end(call, out.bag);
}

TrValue sessionize(TrCall *call, const TrValue *args)
{
    TrBagReader reader = tr_bag_read(call, tr_bag_sort(call, args[0], 0));
    Numbered out = { .bag = tr_bag_begin(call) };
    int64_t session = 0;
    int64_t expiry = 0;
    for (const TrValue *tuple; (tuple = tr_bag_next(&reader));) {
        TrValue time = tr_field(*tuple, 0);
        if (time.type == TR_DATETIME) {
            session += session == 0 || time.as.integer > expiry;
            TrValue sum[] = { time, args[1] };
            expiry = tr_invoke(call, "AddDuration", "datetime, chararray", sum).as.integer;
        } else if (time.type != TR_NULL) {
            return refuse_time(call);
        }
        add_numbered(call, &out, *tuple, time.type == TR_NULL ? time : tr_long(session));
    }
    return tr_bag_end(call, out.bag);
}
