/* bags.c - Stitch, ExtremalTupleByNthField and MaxTupleBy1stField. */
#include "functions.h"

#include <strings.h>

/* ---- Stitch ---- */

TrField stitch_schema(TrCall *call)
{
    TrField result = { .name = "stitched", .type = TR_BAG };
    size_t width = 0;
    for (size_t i = 0; i < call->param_count; i++) {
        if (!call->params[i].fields || !call->params[i].count)
            return result;
        width += call->params[i].count;
    }
    TrField *fields = tr_alloc(call, width * sizeof *fields);
    for (size_t i = 0; fields && i < call->param_count; i++) {
        const TrField *bag = &call->params[i];
        memcpy(fields + result.count, bag->fields, bag->count * sizeof *fields);
        result.count += bag->count;
    }
    result.fields = fields;
    return result;
}

typedef struct Row {
    TrValue *fields;
    size_t count;
    size_t capacity;
} Row;

/* Puts the tuple's fields at `start`, with nulls in any gap before them. */
static void place(TrCall *call, Row *row, size_t start, TrValue tuple)
{
    size_t end = start + tuple.length;
    if (end >= row->capacity) {
        TrValue *fields = tr_alloc(call, 2 * (end + 1) * sizeof *fields);
        if (!fields)
            return;
        for (size_t i = 0; i < row->count; i++)
            fields[i] = row->fields[i];
        *row = (Row){ fields, row->count, 2 * (end + 1) };
    }
    for (size_t i = row->count; i < end; i++)
        row->fields[i] = i < start ? tr_null() : tuple.as.fields[i - start];
    row->count = end;
}

TrValue stitch(TrCall *call, const TrValue *args)
{
    TrBagReader *readers = tr_alloc(call, call->arg_count * sizeof *readers);
    if (!readers || args[0].type == TR_NULL)
        return tr_null();
    for (size_t i = 0; i < call->arg_count; i++)
        readers[i] = tr_bag_read(call, args[i]);
    TrBagBuilder *stitched = tr_bag_begin(call);
    Row row = { 0 };
    for (uint64_t left = tr_bag_size(call, args[0]); left; left--) {
        row.count = 0;
        size_t start = 0;
        for (size_t i = 0; i < call->arg_count; i++) {
            const TrValue *tuple = tr_bag_next(&readers[i]);
            if (tuple)
                place(call, &row, start, *tuple);
            /* A bag that has run out must not shift the later ones off their declared places. */
            start = call->result->fields ? start + call->params[i].count : row.count;
            row.count = row.count < start ? row.count : start;
        }
        tr_bag_add(call, stitched, row.fields, row.count);
    }
    return tr_bag_end(call, stitched);
}

/* ---- The extreme tuple. The first of equals wins, so this is no mergeable aggregate. ---- */

typedef struct Extremal {
    size_t field;
    bool lowest;
} Extremal;

static bool asks_for_lowest(const char *order)
{
    static const char *const starts[] = { "min", "desc", "-", "small", "least" };
    order += strspn(order, " \t");
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        if (strncasecmp(order, starts[i], strlen(starts[i])) == 0)
            return true;
    }
    return false;
}

void extremal_open(TrCall *call)
{
    Extremal *extremal = open_state(call, sizeof *extremal, 0, 2);
    if (!extremal)
        return;
    const char *option = call->option_count ? call->options[0] : "1";
    const char *at = option;
    size_t number = 0;
    size_t width = call->params[0].count;
    if (!take_number(&at, &number) || *at || number == 0)
        tr_fail(call, "the field must be a number from 1 up, not \"%s\"", option);
    else if (width && number > width)
        tr_fail(call, "there is no field %zu in tuples of %zu", number, width);
    extremal->field = number - 1;
    extremal->lowest = call->option_count > 1 && asks_for_lowest(call->options[1]);
}

TrField extremal_schema(TrCall *call)
{
    extremal_open(call); /* Refuses bad options before any data is read. */
    const TrField *bag = &call->params[0];
    return (TrField){ bag->name, TR_TUPLE, bag->fields, bag->count, NULL };
}

TrValue extremal_tuple(TrCall *call, const TrValue *args)
{
    const Extremal *extremal = call->state;
    TrValue best = tr_null();
    TrBagReader reader = tr_bag_read(call, args[0]);
    TrBagReader at_best = reader; /* Follows on, so that earlier bests leave memory again. */
    uint64_t lead = 1;
    for (const TrValue *tuple; (tuple = tr_bag_next(&reader)); lead++) {
        TrValue key = tr_field(*tuple, extremal->field);
        if (key.type == TR_NULL)
            continue;
        int order = tr_compare(call, key, tr_field(best, extremal->field));
        if (best.type != TR_NULL && (extremal->lowest ? order >= 0 : order <= 0))
            continue;
        for (; lead; lead--)
            best = *tr_bag_next(&at_best);
    }
    return best;
}
