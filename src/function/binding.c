/* binding.c - overload resolution. Passing an argument to a parameter has a cost, which grows with
 * the conversion that it needs, and the overload with the lowest total is chosen. */
#include "function/binding.h"

#include "function/builtins/builtins.h"
#include "function/call.h"

/* What it costs to pass an argument to a parameter. The overload with the lowest total wins. */
enum {
    COST_EXACT = 0,
    COST_ANY = 1,
    COST_WIDENING = 2, /* For each step along `widening_order`. */
    COST_UNTYPED = 32,
    COST_UNFIT = 1 << 24,
};

static const Type widening_order[] = { TR_BOOLEAN, TR_INT,        TR_LONG,      TR_FLOAT,
                                       TR_DOUBLE,  TR_BIGINTEGER, TR_BIGDECIMAL };

static const Field untyped = { .type = TR_BYTEARRAY };

typedef struct Candidate {
    const TrFunction *function;
    Signature signature;
    size_t cost;
} Candidate;

/* ---- Fitting arguments to parameters ---- */

static size_t widening_cost(Type from, Type to)
{
    if (to == TR_BIGINTEGER && (from == TR_FLOAT || from == TR_DOUBLE))
        return COST_UNFIT;
    size_t cost = COST_UNFIT;
    for (size_t i = 0; i < COUNT_OF(widening_order); i++) {
        cost = widening_order[i] == from ? COST_EXACT : cost + COST_WIDENING;
        if (widening_order[i] == to)
            return size_min(cost, COST_UNFIT);
    }
    return COST_UNFIT;
}

static size_t field_cost(const Field *arg, const Field *param);

/* Inside a bag, tuple or map a declared bytearray takes anything, and an untyped member would
 * rather be a double than another type, as in arithmetic. */
static size_t member_cost(const Field *member, const Field *param)
{
    if (param->type == TR_BYTEARRAY)
        return member->type == TR_BYTEARRAY ? COST_EXACT : COST_ANY;
    if (member->type == TR_BYTEARRAY)
        return COST_UNTYPED - (param->type == TR_DOUBLE);
    return member->type == TR_BOOLEAN && param->type != TR_BOOLEAN ? COST_UNFIT
                                                                   : field_cost(member, param);
}

static bool has_members(const Field *field)
{
    return field->fields && field->count;
}

static size_t field_cost(const Field *arg, const Field *param)
{
    if (param->type == TYPE_ANY)
        return COST_ANY;
    if (arg->type != param->type)
        return arg->type == TR_BYTEARRAY ? COST_UNTYPED : widening_cost(arg->type, param->type);
    if (!has_members(param))
        return COST_EXACT;
    if (has_members(arg) && arg->count != param->count)
        return COST_UNFIT;
    size_t cost = 0;
    for (size_t i = 0; i < param->count; i++)
        cost += member_cost(has_members(arg) ? &arg->fields[i] : &untyped, &param->fields[i]);
    return cost;
}

static size_t call_cost(const Signature *signature, CallShape shape)
{
    if (shape.arg_count > signature->most || (!shape.ragged && shape.arg_count < signature->least))
        return COST_UNFIT;
    size_t cost = 0;
    for (size_t i = 0; i < shape.arg_count; i++) {
        size_t more = field_cost(&shape.args[i], signature_param(signature, i));
        if (more >= COST_UNFIT)
            return COST_UNFIT;
        cost += more;
    }
    return cost;
}

/* The argument as the function will see it: the parameter's types under the argument's names. */
static Field fitted(const Field *arg, const Field *param, GuardedArena *arena)
{
    if (param->type == TYPE_ANY || param->type == TR_BYTEARRAY)
        return *arg;
    Field field =
        arg->type == param->type ? *arg : (Field){ arg->name, param->type, NULL, 0, NULL };
    if (!has_members(param))
        return field;
    Field *members = GUARDED_ARRAY(arena, Field, param->count);
    for (size_t i = 0; i < param->count; i++)
        members[i] =
            fitted(has_members(arg) ? &arg->fields[i] : &untyped, &param->fields[i], arena);
    field.fields = members;
    field.count = param->count;
    return field;
}

/* ---- Saying why a call does not fit ---- */

static bool has_untyped(CallShape shape)
{
    for (size_t i = 0; i < shape.arg_count; i++) {
        if (shape.args[i].type == TR_BYTEARRAY)
            return true;
    }
    return false;
}

static void hint_for_aggregate(const char *name, CallShape shape, Error *err)
{
    const Field *arg = shape.args;
    if (shape.arg_count != 1)
        error_hint(err,
                   "Pass one bag. After \"GROUP r BY ...\" write %s(r.field), or COUNT_STAR(r) "
                   "to count rows.",
                   name);
    else if (arg->type != TR_BAG)
        error_hint(err,
                   "%s works on a bag. After \"GROUP r ALL\" or \"GROUP r BY ...\" write "
                   "%s(r.%s).",
                   name, name, arg->name ? arg->name : "field");
    else if (arg->count > 1)
        error_hint(err, "Pick one field of the bag, as in %s(%s.%s).", name,
                   arg->name ? arg->name : "bag",
                   arg->fields[arg->count - 1].name ? arg->fields[arg->count - 1].name : "$0");
    else
        error_hint(err, "Declare or cast the field's type before grouping.");
}

static void hint_cast(const Candidate *nearest, CallShape shape, Error *err)
{
    const Signature *signature = &nearest->signature;
    if (shape.arg_count < signature->least || shape.arg_count > signature->most)
        return;
    for (size_t i = 0; i < shape.arg_count; i++) {
        const Field *arg = &shape.args[i];
        const Field *param = signature_param(signature, i);
        if (field_cost(arg, param) < COST_UNTYPED || type_is_complex(arg->type) ||
            type_is_complex(param->type) || param->type == TR_BYTEARRAY ||
            (arg->type == TR_BYTEARRAY && nearest->cost == COST_UNFIT))
            continue;
        error_hint(err, "Cast argument %zu, for example with (%s).", i + 1, type_name(param->type));
        return;
    }
}

/* Lists the forms on offer, and returns whether all are aggregates. */
static bool print_forms(Buffer *out, const TrFunction *first)
{
    bool aggregate = true;
    for (const TrFunction *form = first; form; form = overload_after(form)) {
        const char *joint = form == first ? "" : overload_after(form) ? ", " : " or ";
        buffer_printf(out, "%s(%s)", joint, form->takes ? form->takes : "");
        aggregate &= form->aggregate != NULL;
    }
    return aggregate;
}

static void refuse(Callee callee, CallShape shape, const TrFunction *first,
                   const Candidate *nearest, Error *err)
{
    Buffer types = { 0 };
    for (size_t i = 0; i < shape.arg_count; i++) {
        buffer_add_text(&types, i ? ", " : "");
        field_print_type(&types, &shape.args[i]);
    }
    Buffer forms = { 0 };
    bool aggregate = print_forms(&forms, first);
    const char *given = buffer_text(&types);
    const char *offered = buffer_text(&forms);
    if (types.failed || forms.failed)
        error_no_memory(err);
    else if (nearest->cost < COST_UNFIT && !aggregate)
        error_script(err, callee.where,
                     "%s(%s) fits more than one form of the function, so the untyped argument "
                     "needs a cast",
                     callee.name, given);
    else
        error_script(err, callee.where, "function \"%s\" cannot take (%s)", callee.name, given);
    if (err->kind == ERROR_SCRIPT) {
        error_detail(err, "It takes %s.", offered);
        if (aggregate)
            hint_for_aggregate(callee.name, shape, err);
        else
            hint_cast(nearest, shape, err);
    }
    buffer_free(&types);
    buffer_free(&forms);
}

static bool blame_descriptor(Callee callee, const char *member, const char *text, Error *err)
{
    if (err->kind != ERROR_SCRIPT)
        return false;
    err->where = callee.where;
    return error_detail(err, "The fault is in the plugin, where function \"%s\" has .%s = \"%s\".",
                        callee.name, member, text);
}

/* ---- Binding ---- */

static bool parse_takes(const TrFunction *form, GuardedArena *arena, Signature *signature,
                        Error *err)
{
    if (!signature_parse(form->takes, arena, signature, err))
        return false;
    bool takes_a_bag =
        signature->least == 1 && signature->most == 1 && signature->params[0].type == TR_BAG;
    return !form->aggregate || takes_a_bag ||
           error_script(err, NOWHERE, "an aggregate must take one bag");
}

static bool choose(const TrFunction *first, Callee callee, CallShape shape, GuardedArena *arena,
                   Candidate *best, Error *err)
{
    *best = (Candidate){ .function = first, .cost = COST_UNFIT };
    bool tied = false;
    const TrFunction *form = first;
    do {
        Candidate candidate = { .function = form };
        if (!parse_takes(form, arena, &candidate.signature, err))
            return blame_descriptor(callee, "takes", form->takes ? form->takes : "", err);
        candidate.cost = call_cost(&candidate.signature, shape);
        if (form == first || candidate.cost < best->cost) {
            *best = candidate;
            tied = false;
        } else if (candidate.cost == best->cost) {
            tied = true;
        }
    } while ((form = overload_after(form)));
    if (best->cost < COST_UNFIT && !(tied && best->cost >= COST_UNTYPED && has_untyped(shape)))
        return true;
    refuse(callee, shape, first, best, err);
    return false;
}

const Binding *function_bind(Registry *registry, const Settings *settings, Callee callee,
                             CallShape shape, GuardedArena *arena, Error *err)
{
    Overloads overloads;
    Candidate chosen;
    if (!registry_function_for(registry, &callee, &overloads, err) ||
        !choose(overloads.first, callee, shape, arena, &chosen, err))
        return NULL;

    Field *params = GUARDED_ARRAY(arena, Field, shape.arg_count);
    for (size_t i = 0; i < shape.arg_count; i++) {
        const Field *arg = &shape.args[i];
        params[i] = shape.ragged ? *arg : fitted(arg, signature_param(&chosen.signature, i), arena);
    }
    const TrFunction *function =
        callee.option_count ? builtin_with_options(chosen.function) : chosen.function;
    Binding *binding = GUARDED_NEW(arena, Binding);
    *binding = (Binding){
        .callee = callee,
        .function = function,
        .params = params,
        .param_count = shape.arg_count,
        .builtin = overloads.builtin,
        .signature = chosen.signature,
        .ragged = shape.ragged,
        .number = registry_next_call_number(registry),
    };
    if (!signature_parse_result(function->returns, arena, &binding->result, err)) {
        blame_descriptor(callee, "returns", function->returns, err);
        return NULL;
    }
    if (function->schema && !call_schema(binding, settings, arena->plain, &binding->result, err))
        return NULL;
    return binding;
}
