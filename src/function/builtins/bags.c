/* bags.c - making bags, and making other things of them. Whatever needs an order asks the sorter,
 * so a bag may be of any size. */
#include "function/builtins/builtins.h"
#include "function/builtins/top.h"
#include "function/call.h"
#include "sort/bag_sort.h"
#include "value/bag.h"
#include "value/compare.h"
#include "value/print.h"
#include "value/text_order.h"

#include <strings.h>

/* ---- TOBAG ---- */

/* The tuples' fields are known when all arguments have one type, or none is a tuple. */
static Field to_bag_schema(TrCall *call)
{
    Field result = field_of(TR_BAG);
    const Field *first = call->params;
    bool same = true;
    bool has_tuple = false;
    for (size_t i = 0; i < call->param_count; i++) {
        same &= field_same_type(&call->params[i], first);
        has_tuple |= call->params[i].type == TR_TUPLE;
    }
    if (call->param_count == 0 || (has_tuple && !same))
        return result;
    if (has_tuple)
        return (Field){ .type = TR_BAG, .fields = first->fields, .count = first->count };
    Field *member = tr_alloc(call, sizeof *member);
    if (!member)
        return result;
    *member = same ? *first : field_of(TR_BYTEARRAY);
    member->name = NULL;
    return (Field){ .type = TR_BAG, .fields = member, .count = 1 };
}

static Value to_bag(TrCall *call, const Value *args)
{
    BagBuilder bag = bag_begin(call_context(call));
    for (size_t i = 0; i < call->arg_count; i++) {
        if (args[i].type == TR_TUPLE)
            bag_add_tuple(&bag, args[i]);
        else
            bag_add(&bag, &args[i], 1);
    }
    return bag_end(&bag);
}

/* ---- From bags ---- */

static Value bag_to_string(TrCall *call, const Value *args)
{
    Context *context = call_context(call);
    Value delimiter = call->arg_count > 1 ? args[1] : value_text("_", 1);
    Buffer *out = &context->scratch;
    out->length = 0;
    size_t delimiter_length = 0;
    BagReader reader = bag_read(args[0]);
    for (const Value *tuple; out->length <= LONGEST_TEXT && (tuple = tr_bag_next(&reader));) {
        for (size_t i = 0; i < tuple->length; i++) {
            buffer_add(out, delimiter.as.text, delimiter_length);
            if (tuple->as.fields[i].type == TR_NULL)
                buffer_add_text(out, "null");
            else
                value_print(out, tuple->as.fields[i]);
            /* As in Apache Pig, empty texts at the start leave no delimiter behind. */
            delimiter_length = out->length ? delimiter.length : 0;
        }
    }
    return context_take_scratch(context, TR_CHARARRAY);
}

static Value bag_to_tuple(TrCall *call, const Value *args)
{
    size_t count = 0;
    BagReader reader = bag_read(args[0]);
    for (const Value *tuple; (tuple = tr_bag_next(&reader));)
        count += tuple->length;
    if (count > LONGEST_TEXT / sizeof(Value))
        return tr_fail(call, "the bag has %zu fields, but a tuple can hold at most %zu", count,
                       LONGEST_TEXT / sizeof(Value));
    Value *fields = context_cells(call_context(call), count);
    if (!fields)
        return tr_null();
    Value *end = fields;
    reader = bag_read(args[0]);
    for (const Value *tuple; (tuple = tr_bag_next(&reader)); end += tuple->length)
        bytes_copy(end, tuple->as.fields, tuple->length * sizeof *end);
    return value_tuple(fields, count);
}

/* ---- Bags as sets ---- */

static Value distinct(TrCall *call, const Value *args)
{
    return bag_distinct(call_context(call), args[0], KEY_NULLS_LAST);
}

/* Adds the tuples of one sorted set that the other lacks. */
static void add_difference(BagBuilder *out, Value set, Value other)
{
    BagReader reader = bag_read(set);
    BagReader rivals = bag_read(other);
    const Value *rival = tr_bag_next(&rivals);
    for (const Value *tuple; !context_failed(out->context) && (tuple = tr_bag_next(&reader));) {
        int order = 1;
        while (rival && (order = value_compare(out->context, *rival, *tuple)) < 0)
            rival = tr_bag_next(&rivals);
        if (order != 0)
            bag_add_tuple(out, *tuple);
    }
}

static Value difference(Context *context, const Value *bags, bool both_ways)
{
    Value first = bag_distinct(context, bags[0], KEY_ASCENDING);
    Value second = bag_distinct(context, bags[1], KEY_ASCENDING);
    BagBuilder out = bag_begin(context);
    add_difference(&out, first, second);
    if (both_ways)
        add_difference(&out, second, first);
    return bag_end(&out);
}

static Value subtract(TrCall *call, const Value *args)
{
    return difference(call_context(call), args, false);
}

static Value diff(TrCall *call, const Value *args)
{
    Context *context = call_context(call);
    bool first_is_bag = args[0].type == TR_BAG;
    bool second_is_bag = args[1].type == TR_BAG;
    if ((first_is_bag || args[0].type == TR_NULL) && (second_is_bag || args[1].type == TR_NULL))
        return difference(context, args, true);
    if (first_is_bag || second_is_bag)
        return tr_fail(call, "it cannot compare a bag with %s", type_name(args[first_is_bag].type));
    BagBuilder out = bag_begin(context);
    if (value_compare(context, args[0], args[1]) != 0) {
        bag_add(&out, &args[0], 1);
        bag_add(&out, &args[1], 1);
    }
    return bag_end(&out);
}

/* ---- TOP ---- */

static Field top_schema(TrCall *call)
{
    return call_is_ragged(call) ? field_of(TR_BAG) : call->params[2];
}

BagSortKey top_key(const Binding *binding, size_t column)
{
    const Callee *callee = &binding->callee;
    bool ascending = callee->option_count && strcasecmp(callee->options[0], "ASC") == 0;
    return (BagSortKey){ .field = column, .order = ascending ? KEY_ASCENDING : KEY_DESCENDING };
}

bool top_key_is_untyped(const Field *bag, size_t column)
{
    return column >= bag->count || bag->fields[column].type == TR_BYTEARRAY;
}

static Value top(TrCall *call, const Value *args)
{
    int64_t count = args[0].as.integer;
    int64_t column = args[1].as.integer;
    if (count < 0)
        return tr_fail(call, "it cannot keep %d tuples", (int)count);
    if (column < 0 || (call->result->count && (size_t)column >= call->result->count))
        return tr_fail(call, "the bag has no column %d; they count from 0", (int)column);
    if (top_key_is_untyped(call->result, (size_t)column))
        text_order_check_bag(call_context(call), args[2], (size_t)column,
                             ((Call *)call)->callee.where, NULL);
    BagSortKey key = top_key(((Call *)call)->binding, (size_t)column);
    return bag_sort(call_context(call), args[2], (BagOrder){ &key, 1 }, (uint64_t)count);
}

bool binding_is_top(const Binding *binding)
{
    return binding->function->eval == top;
}

const TrFunction bag_functions[] = {
    { PURE_FUNCTION("BagToString", "bag, delimiter:chararray?", "chararray", bag_to_string),
      .summary = "All fields of all tuples as one text, by default with an underscore between." },
    { PURE_FUNCTION("BagToTuple", "bag", "tuple", bag_to_tuple),
      .summary = "All fields of all tuples as one tuple." },
    { .name = "DIFF",
      .takes = "any, any",
      .returns = "bag",
      .flags = TR_PURE,
      .eval = diff,
      .summary = "The distinct tuples that only one of two bags holds; of two other values, both "
                 "if they differ." },
    { .name = "Distinct",
      .takes = "bag",
      .returns = "bag",
      .flags = TR_PURE,
      .eval = distinct,
      .summary = "The distinct tuples, in ascending order." },
    { .name = "SUBTRACT",
      .takes = "bag, bag",
      .returns = "bag",
      .flags = TR_PURE,
      .eval = subtract,
      .summary = "The distinct tuples of the first bag that the second lacks. A null bag counts as "
                 "empty." },
    { .name = "TOBAG",
      .takes = "any?...",
      .returns = "bag",
      .flags = TR_PURE,
      .eval = to_bag,
      .schema = to_bag_schema,
      .summary = "A bag of the arguments; each that is not a tuple is wrapped in one." },
    { PURE_FUNCTION("TOP", "count:int, column:int, bag", "bag", top), .schema = top_schema,
      .summary = "The tuples with the greatest values in a column, counted from 0; with the option "
                 "'ASC', the least." },
    { 0 },
};
