/* tuples.c - making tuples and maps, and taking maps apart. */
#include "function/builtins/builtins.h"
#include "function/builtins/column.h"
#include "function/call.h"
#include "function/regex/regex.h"
#include "sort/bag_sort.h"
#include "value/cast.h"
#include "value/compare.h"
#include "value/nested.h"

/* A tuple, bag or map of the one member, unnamed. */
static Field holding(TrCall *call, Type type, Field member)
{
    Field *copy = tr_alloc(call, sizeof *copy);
    if (!copy)
        return field_of(type);
    *copy = member;
    copy->name = NULL;
    return (Field){ .type = type, .fields = copy, .count = 1 };
}

/* ---- Tuples ---- */

/* FLATTEN puts the tuple's name before its fields, which keeps them apart from the originals. */
static Field to_tuple_schema(TrCall *call)
{
    Field result = field_of(TR_TUPLE);
    if (call_is_ragged(call) || call->param_count == 0)
        return result;
    const Call *whole = (Call *)call;
    result.name =
        arena_printf(whole->lasting, BUILTIN_PACKAGE ".totuple_%zu", whole->binding->number);
    if (!result.name)
        error_no_memory(&whole->context->error);
    result.fields = call->params;
    result.count = call->param_count;
    return result;
}

static Value to_tuple(TrCall *call, const Value *args)
{
    return tr_tuple(call, args, call->arg_count);
}

/* For each argument, whether PluckTuple keeps it. NULL on failure. */
static bool *choose_fields(TrCall *call)
{
    if (call->option_count == 0 || call_is_ragged(call)) {
        tr_fail(call, "it needs a prefix, as in DEFINE p PluckTuple('a::'), and fields with names");
        return NULL;
    }
    const char *prefix = call->options[0];
    Error *err = &call_context(call)->error;
    bool *kept = tr_alloc(call, call->param_count);
    Regex *regex = kept ? regex_new(value_text(prefix, strlen(prefix)), REGEX_TEST, err) : NULL;
    for (size_t i = 0; regex && i < call->param_count; i++) {
        const char *name = call->params[i].name ? call->params[i].name : "";
        bool fits = strncmp(name, prefix, strlen(prefix)) == 0 ||
                    regex_test(regex, value_text(name, strlen(name)), err);
        kept[i] = fits == option_is_true(call, 1, true);
    }
    regex_free(regex);
    return regex ? kept : NULL;
}

static Field pluck_schema(TrCall *call)
{
    Field result = *call->result;
    const bool *kept = choose_fields(call);
    Field *fields = kept ? tr_alloc(call, call->param_count * sizeof *fields) : NULL;
    for (size_t i = 0; fields && i < call->param_count; i++) {
        if (kept[i])
            fields[result.count++] = call->params[i];
    }
    result.fields = result.count ? fields : NULL;
    return result;
}

static void pluck_open(TrCall *call)
{
    call->state = choose_fields(call);
}

static Value pluck(TrCall *call, const Value *args)
{
    const bool *kept = call->state;
    Value *fields = context_cells(call_context(call), call->result->count);
    if (!fields)
        return tr_null();
    size_t count = 0;
    for (size_t i = 0; i < call->arg_count; i++) {
        if (kept[i])
            fields[count++] = args[i];
    }
    return value_tuple(fields, count);
}

/* ---- TOMAP ---- */

static Field to_map_schema(TrCall *call)
{
    const Field *members = call->params;
    size_t count = call->param_count;
    if (call_is_ragged(call) || (count == 1 && members->type == TR_BYTEARRAY))
        return *call->result;
    if (count == 1 && members->type == TR_BAG) {
        count = members->count;
        members = members->fields;
    }
    if (count % 2)
        tr_fail(call, "it takes keys and values in pairs, or one bag of pairs");
    Field value = count >= 2 ? members[1] : field_of(TR_BYTEARRAY);
    for (size_t i = 0; i + 1 < count; i += 2) {
        if (type_is_complex(members[i].type))
            tr_fail(call, "a %s cannot be a key", type_name(members[i].type));
        if (!field_same_type(&members[i + 1], &value))
            value = field_of(members[i + 1].type == value.type ? value.type : TR_BYTEARRAY);
    }
    return value.type == TR_BYTEARRAY ? *call->result : holding(call, TR_MAP, value);
}

typedef struct Pairs {
    Value *cells;
    size_t count;
} Pairs;

static void add_pairs(TrCall *call, Pairs *pairs, const Value *cells, size_t cell_count)
{
    for (size_t i = 0; i < cell_count; i += 2) {
        if (cells[i].type == TR_NULL) {
            tr_warn(call, "a map entry with a null key was left out", cells[i + 1]);
            continue;
        }
        Value *pair = &pairs->cells[2 * pairs->count++];
        pair[0] = value_as_text(call_context(call), cells[i]);
        pair[1] = cells[i + 1];
    }
}

static Value to_map(TrCall *call, const Value *args)
{
    Context *context = call_context(call);
    bool from_bag = call->arg_count == 1;
    if (call->arg_count == 0 || (from_bag && args[0].type != TR_BAG))
        return tr_null();
    uint64_t cell_count = from_bag ? 2 * bag_size(args[0]) : call->arg_count;
    if (cell_count % 2)
        return tr_fail(call, "a row has %zu fields, which do not make pairs", call->arg_count);
    if (cell_count > LONGEST_TEXT / sizeof(Value))
        return tr_fail(call, "a map can hold at most %zu entries",
                       LONGEST_TEXT / sizeof(Value) / 2);
    Pairs pairs = { context_cells(context, cell_count), 0 };
    if (!pairs.cells)
        return tr_null();
    if (!from_bag)
        add_pairs(call, &pairs, args, call->arg_count);
    BagReader reader = bag_read(from_bag ? args[0] : tr_null());
    for (const Value *tuple; (tuple = tr_bag_next(&reader));) {
        if (tuple->length != 2)
            return tr_fail(call, "each tuple of the bag must have 2 fields, not %u", tuple->length);
        add_pairs(call, &pairs, tuple->as.fields, 2);
    }
    return context_failed(context) ? tr_null()
                                   : map_without_repeats(context, pairs.cells, pairs.count);
}

/* ---- From maps ---- */

static Value map_column(TrCall *call, Value map, size_t side)
{
    ColumnBag column;
    column_begin(&column, call_context(call));
    for (size_t i = 0; i < map.length; i++)
        column_add(&column, map.as.fields[2 * i + side]);
    return column_end(&column);
}

static Value key_set(TrCall *call, const Value *args)
{
    return map_column(call, args[0], 0);
}

static Field values_schema(TrCall *call)
{
    const Field *type = call->params[0].type == TR_MAP ? call->params[0].fields : NULL;
    return holding(call, TR_BAG, type ? *type : field_of(TR_BYTEARRAY));
}

static Value value_list(TrCall *call, const Value *args)
{
    return map_column(call, args[0], 1);
}

static Value value_set(TrCall *call, const Value *args)
{
    return bag_distinct(call_context(call), value_list(call, args), KEY_ASCENDING);
}

/* Tuples of (the value as text, its key), in order of the first. */
static Value swapped_entries(TrCall *call, Value map)
{
    Context *context = call_context(call);
    BagBuilder entries = bag_begin(context);
    for (size_t i = 0; i < map.length; i++) {
        Value key = map.as.fields[2 * i];
        Value value = map.as.fields[2 * i + 1];
        if (value.type == TR_TUPLE || value.type == TR_BAG)
            return tr_fail(call, "a %s cannot become a key", type_name(value.type));
        if (value.type == TR_NULL)
            tr_warn(call, "a map entry with a null value was left out of the inverse", key);
        else
            bag_add(&entries, (Value[]){ value_as_text(context, value), key }, 2);
    }
    BagSortKey by_text = { .field = 0 };
    return bag_sort(context, bag_end(&entries), (BagOrder){ &by_text, 1 }, NO_LIMIT);
}

static Value inverse_map(TrCall *call, const Value *args)
{
    Context *context = call_context(call);
    BagReader reader = bag_read(swapped_entries(call, args[0]));
    Value *cells = context_cells(context, value_cell_count(args[0]));
    if (!cells)
        return tr_null();
    size_t count = 0;
    for (const Value *entry = tr_bag_next(&reader); entry; count++) {
        Value text = entry->as.fields[0];
        BagBuilder keys = bag_begin(context);
        for (; entry && value_compare(context, entry->as.fields[0], text) == 0;
             entry = tr_bag_next(&reader))
            bag_add(&keys, &entry->as.fields[1], 1);
        cells[2 * count] = text;
        cells[2 * count + 1] = bag_end(&keys);
    }
    return value_map(cells, count);
}

const TrFunction tuple_functions[] = {
    { COUNTING_FUNCTION("INVERSEMAP", "map[]", "map[]", inverse_map),
      .summary = "A map from each value, as text, to the bag of its keys." },
    { PURE_FUNCTION("KEYSET", "map[]", "{(chararray)}", key_set), .summary = "The keys." },
    { .name = "PluckTuple",
      .takes = "any...",
      .returns = "plucked:tuple",
      .flags = TR_PURE,
      .eval = pluck,
      .schema = pluck_schema,
      .open = pluck_open,
      .summary = "The fields whose names start with the first option or match it as a pattern; if "
                 "the second is 'false', the others." },
    { .name = "TOMAP",
      .takes = "any?...",
      .returns = "map[]",
      .flags = TR_PURE,
      .eval = to_map,
      .schema = to_map_schema,
      .summary = "A map of keys and values in turn, or of one bag of pairs. A repeated key keeps "
                 "its last value." },
    { .name = "TOTUPLE",
      .takes = "any?...",
      .returns = "tuple",
      .flags = TR_PURE,
      .eval = to_tuple,
      .schema = to_tuple_schema,
      .summary = "A tuple of the arguments." },
    { PURE_FUNCTION("VALUELIST", "map[]", "bag", value_list), .schema = values_schema,
      .summary = "The values." },
    { PURE_FUNCTION("VALUESET", "map[]", "bag", value_set), .schema = values_schema,
      .summary = "The distinct values." },
    { 0 },
};
