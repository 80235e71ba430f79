/* statements.c - functions about whole rows, and those that ASSERT and CUBE are made of. */
#include "function/builtins/builtins.h"
#include "function/call.h"
#include "value/bag.h"
#include "value/number/number.h"

enum {
    MOST_CUBE_DIMENSIONS = 24 /* Each one doubles the rows. */
};

static Value arity(TrCall *call, const Value *args)
{
    (void)args;
    return tr_int((int32_t)call->arg_count);
}

static Value assert_true(TrCall *call, const Value *args)
{
    if (value_is_true(args[0]))
        return args[0];
    Error *err = &call_context(call)->error;
    if (call->arg_count > 1 && args[1].type != TR_NULL)
        error_run(err, "assertion violated: %.*s", (int)args[1].length, args[1].as.text);
    else
        error_run(err, "assertion violated");
    if (args[0].type == TR_NULL)
        error_detail(err, "The condition was null for some row.");
    return tr_null();
}

static void unique_id_open(TrCall *call)
{
    call->state = tr_alloc(call, sizeof(int64_t));
    if (call->state)
        *(int64_t *)call->state = 0;
}

/* Apache Pig puts the task's number first, and in local mode there is one task. */
static Value unique_id(TrCall *call, const Value *args)
{
    (void)args;
    int64_t *next = call->state;
    char id[2 + NUMBER_ROOM] = "0-";
    return tr_text(call, id, 2 + number_print_long(id + 2, (*next)++));
}

/* ---- Dimensions ---- */

/* Any dimension may come to hold text, so only those of text can keep their type. */
static Field dimensions_schema(TrCall *call)
{
    Field result = *call->result;
    Field *fields = tr_alloc(call, call->param_count * sizeof *fields);
    if (!fields || call_is_ragged(call))
        return result;
    for (size_t i = 0; i < call->param_count; i++) {
        const Field *param = &call->params[i];
        fields[i] = (Field){ .name = param->name,
                             .type = param->type == TR_CHARARRAY ? TR_CHARARRAY : TR_BYTEARRAY };
    }
    result.fields = fields;
    result.count = call->param_count;
    return result;
}

static Value dimension(TrCall *call, Value value, bool rolled_up)
{
    if (rolled_up && call->option_count)
        return value_text(call->options[0], strlen(call->options[0]));
    if (rolled_up)
        return tr_null();
    return value.type == TR_NULL ? value_text("unknown", strlen("unknown")) : value;
}

static Value dimensions(TrCall *call, const Value *args, bool cube)
{
    size_t count = call->arg_count;
    if (cube && count > MOST_CUBE_DIMENSIONS)
        return tr_fail(call, "%zu dimensions are more than the limit of %d", count,
                       MOST_CUBE_DIMENSIONS);
    Context *context = call_context(call);
    Value *fields = context_cells(context, count);
    BagBuilder bag = bag_begin(context);
    size_t rows = cube ? (size_t)1 << count : count + 1;
    for (size_t row = 0; row < rows && fields && !context_failed(context); row++) {
        for (size_t i = 0; i < count; i++) {
            size_t from_end = count - 1 - i;
            fields[i] = dimension(call, args[i], cube ? row >> from_end & 1 : from_end < row);
        }
        bag_add(&bag, fields, count);
    }
    return bag_end(&bag);
}

static Value cube_dimensions(TrCall *call, const Value *args)
{
    return dimensions(call, args, true);
}

static Value rollup_dimensions(TrCall *call, const Value *args)
{
    return dimensions(call, args, false);
}

const TrFunction statement_functions[] = {
    { .name = "ARITY",
      .takes = "any?...",
      .returns = "int",
      .flags = TR_PURE,
      .eval = arity,
      .summary = "The number of arguments: `ARITY(*)` counts a row's fields." },
    { .name = "Assert",
      .takes = "condition:boolean, message:chararray?",
      .returns = "boolean",
      .flags = TR_PARALLEL,
      .eval = assert_true,
      .summary = "True; a false or null condition fails the run with the message." },
    { .name = "CubeDimensions",
      .takes = "any...",
      .returns = "dimensions:bag",
      .flags = TR_PURE,
      .eval = cube_dimensions,
      .schema = dimensions_schema,
      .summary = "A tuple for each way to replace some arguments with null, or with the option. A "
                 "null argument becomes 'unknown'." },
    { .name = "RollupDimensions",
      .takes = "any...",
      .returns = "dimensions:bag",
      .flags = TR_PURE,
      .eval = rollup_dimensions,
      .schema = dimensions_schema,
      .summary = "As CubeDimensions, replacing only from the right." },
    { .name = "UniqueID",
      .takes = "",
      .returns = "uniqueid:chararray",
      .eval = unique_id,
      .open = unique_id_open,
      .summary = "A different text for each row: 0-0, 0-1 and so on." },
    { 0 },
};
