/* A visit for each struct that travels. A pointer that is added to one of them needs a line here.
 */
#include "cluster/parcel.h"

#include "format/codec/codec.h"
#include "format/formats.h"
#include "function/builtins/builtins.h"
#include "function/catalog.h"
#include "host/python/python.h"
#include "value/bag.h"

/* ---- Places, types and values ---- */

static WireVisit visit_source, visit_expr, visit_plan;

static void visit_span(Wire *wire, Span *span)
{
    WIRE_ONE(wire, span->source, visit_source);
}

static void visit_source(Wire *wire, void *object)
{
    Source *source = object;
    wire_text(wire, &source->name);
    WIRE_ARRAY(wire, source->text, source->length, NULL);
    visit_span(wire, &source->entered_at);
    wire_text(wire, &source->entered);
}

static void visit_field(Wire *wire, void *object)
{
    Field *field = object;
    wire_text(wire, &field->name);
    WIRE_ARRAY(wire, field->fields, field->count, visit_field);
    wire_text(wire, &field->tuple_name);
}

static WireVisit visit_value;

/* The bags of a script are small ones. */
static void visit_bag(Wire *wire, void *object)
{
    Bag *bag = object;
    WIRE_ARRAY(wire, bag->first.tuples, bag->first.count, visit_value);
}

static void visit_value(Wire *wire, void *object)
{
    Value *value = object;
    if (type_has_bytes(value->type))
        WIRE_ARRAY(wire, value->as.text, value->length, NULL);
    else if (value->type == TR_BAG)
        WIRE_ONE(wire, value->as.bag, visit_bag);
    else if (type_is_complex(value->type))
        WIRE_ARRAY(wire, value->as.fields, value_cell_count(*value), visit_value);
}

/* ---- Descriptors travel as their library's number and their row's ---- */

static bool load_library(ParcelWire *own, Library *library, size_t index)
{
    Error *err = own->wire.err;
    if (library->shipped) {
        const char *path =
            guarded_printf(own->wire.arena, "%s/%s", own->shipped_folder, library->shipped);
        index = own->registry->count;
        registry_load(own->registry, path, NULL, NOWHERE, err);
    } else if (library->origin) {
        Buffer source = { .bytes = (char *)library->source.at, .length = library->source.length };
        index = own->registry->count;
        python_register_source(own->registry, library->origin, &source, &own->parcel->settings,
                               err);
    }
    library->tables = registry_tables(own->registry, index);
    return library->tables != NULL;
}

/* The planner copies a loader to change it, and RANDOM with a seed has a row outside the tables. */
static bool stands_for(const Row *row, RowKind kind, const Row *used)
{
    if (kind == ROW_FUNCTION)
        return row == used || (const Row *)builtin_with_options((const TrFunction *)row) == used;
    return row->name == used->name;
}

static const void *write_descriptor(ParcelWire *own, RowKind kind, const Row *used)
{
    for (size_t i = 0; i < own->parcel->library_count; i++) {
        Entry entry = { .tables = own->parcel->libraries[i].tables };
        const Row *row;
        for (size_t k = 0; (row = entry_row(&entry, kind, k)); k++) {
            if (stands_for(row, kind, used)) {
                wire_number(&own->wire, i);
                wire_number(&own->wire, k);
                return used;
            }
        }
    }
    error_run(own->wire.err, "%s \"%s\" cannot run on Spark", row_kind_name(kind), used->name);
    return used;
}

/* NULL on failure. */
static const void *read_descriptor(ParcelWire *own, RowKind kind)
{
    size_t index = wire_number(&own->wire, 0);
    size_t row = wire_number(&own->wire, 0);
    Library *library = &own->parcel->libraries[index];
    if (error_failed(own->wire.err) || (!library->tables && !load_library(own, library, index)))
        return NULL;
    Entry entry = { .tables = library->tables };
    for (size_t i = 0; i <= row; i++) {
        if (!entry_row(&entry, kind, i)) {
            error_run(own->wire.err, "a registered file has fewer functions on this machine");
            return NULL;
        }
    }
    return entry_row(&entry, kind, row);
}

/* Returns the descriptor as this process has it. */
static const void *visit_descriptor(Wire *wire, RowKind kind, const void *used)
{
    ParcelWire *own = (ParcelWire *)wire;
    return wire->out ? write_descriptor(own, kind, used) : read_descriptor(own, kind);
}

static const TrLoader *visit_loader(Wire *wire, const TrLoader *loader)
{
    bool has_lines = wire_number(wire, wire->out && !loader->measure);
    loader = visit_descriptor(wire, ROW_LOADER, loader);
    if (!loader || !has_lines || !loader->measure)
        return loader;
    TrLoader *by_lines = guarded_copy(wire->arena, loader, sizeof *loader);
    by_lines->measure = NULL;
    return by_lines;
}

static void visit_sink(Wire *wire, StoreFunction *function)
{
    if (wire_number(wire, function->sink != NULL))
        function->sink = visit_descriptor(wire, ROW_SINK, function->sink);
    else
        function->storer = visit_descriptor(wire, ROW_STORER, function->storer);
}

static void visit_callee(Wire *wire, Callee *callee)
{
    wire_text(wire, &callee->name);
    WIRE_ARRAY(wire, callee->options, callee->option_count, wire_text);
    visit_span(wire, &callee->where);
}

/* ---- Expressions ---- */

static void visit_binding(Wire *wire, void *object)
{
    Binding *binding = object;
    visit_callee(wire, &binding->callee);
    const TrFunction *function = visit_descriptor(wire, ROW_FUNCTION, binding->function);
    bool has_options = function && binding->callee.option_count;
    binding->function = has_options ? builtin_with_options(function) : function;
    WIRE_ARRAY(wire, binding->params, binding->param_count, visit_field);
    visit_field(wire, &binding->result);
    WIRE_ARRAY(wire, binding->signature.params, binding->signature.count, visit_field);
}

static void visit_expr_pointer(Wire *wire, void *slot)
{
    WIRE_ONE(wire, *(const Expr **)slot, visit_expr);
}

static void visit_item(Wire *wire, void *object)
{
    visit_expr_pointer(wire, &((Item *)object)->expr);
}

static void visit_items(Wire *wire, Items *items)
{
    WIRE_ARRAY(wire, items->at, items->count, visit_item);
}

static void visit_expr(Wire *wire, void *object)
{
    Expr *expr = object;
    visit_field(wire, &expr->type);
    visit_span(wire, &expr->where);
    WIRE_ARRAY(wire, expr->args, expr->arg_count, visit_expr_pointer);
    visit_items(wire, &expr->inner);
    visit_value(wire, &expr->value);
    WIRE_ONE(wire, expr->binding, visit_binding);
    WIRE_ONE(wire, expr->relation, visit_plan);
}

/* ---- Plans ---- */

static void visit_load(Wire *wire, void *object)
{
    LoadSpec *spec = object;
    wire_text(wire, &spec->location);
    visit_span(wire, &spec->where);
    visit_callee(wire, &spec->callee);
    spec->loader = visit_loader(wire, spec->loader);
    visit_field(wire, &spec->schema);
    wire_text(wire, &spec->paths.folder);
    WIRE_ARRAY(wire, spec->paths.items, spec->paths.count, wire_text);
}

static void visit_store(Wire *wire, void *object)
{
    StoreSpec *spec = object;
    wire_text(wire, &spec->location);
    visit_span(wire, &spec->where);
    visit_callee(wire, &spec->callee);
    visit_sink(wire, &spec->function);
    visit_field(wire, &spec->schema);
    wire_text(wire, &spec->path);
    const char *codec = wire->out && spec->codec ? spec->codec->name : NULL;
    wire_text(wire, &codec);
    spec->codec = codec ? codec_named(codec) : NULL;
    wire_text(wire, &spec->folder.compression);
    wire_text(wire, &spec->folder.extension);
    WIRE_ARRAY(wire, spec->sort_columns, spec->sort_count, NULL);
    WIRE_ARRAY(wire, spec->sort_descending, spec->sort_count, NULL);
}

static void visit_port(Wire *wire, StreamPort *port)
{
    wire_text(wire, &port->file);
    visit_callee(wire, &port->callee);
}

static void visit_command(Wire *wire, void *object)
{
    StreamCommand *command = object;
    wire_text(wire, &command->command);
    visit_port(wire, &command->input);
    visit_port(wire, &command->output);
    visit_sink(wire, &command->sink);
    command->loader = visit_loader(wire, command->loader);
    WIRE_ARRAY(wire, command->shipped, command->shipped_count, wire_text);
}

static void visit_plan_pointer(Wire *wire, void *slot)
{
    WIRE_ONE(wire, *(const Plan **)slot, visit_plan);
}

static void visit_plan_input(Wire *wire, void *object)
{
    PlanInput *input = object;
    visit_plan_pointer(wire, &input->plan);
    visit_items(wire, &input->keys);
}

/* Only the submitter runs a PLAN_COLLECT, so its sink stays behind. */
static void visit_plan(Wire *wire, void *object)
{
    Plan *plan = object;
    wire_text(wire, &plan->alias);
    visit_span(wire, &plan->where);
    visit_field(wire, &plan->schema);
    WIRE_ARRAY(wire, plan->inputs, plan->input_count, visit_plan_input);
    visit_expr_pointer(wire, &plan->condition);
    visit_expr_pointer(wire, &plan->count);
    visit_items(wire, &plan->items);
    visit_value(wire, &plan->rows);
    WIRE_ONE(wire, plan->load, visit_load);
    WIRE_ONE(wire, plan->store, visit_store);
    WIRE_ONE(wire, plan->command, visit_command);
}

bool parcel_plans(ParcelWire *wire)
{
    Parcel *parcel = wire->parcel;
    WIRE_ARRAY(&wire->wire, parcel->targets, parcel->target_count, visit_plan_pointer);
    return wire_finish(&wire->wire);
}

/* ---- Orders ---- */

static void visit_bytes(Wire *wire, void *object)
{
    Bytes *bytes = object;
    WIRE_ARRAY(wire, bytes->at, bytes->length, NULL);
}

static void visit_property(Wire *wire, void *object)
{
    Property *property = object;
    wire_text(wire, &property->key);
    wire_text(wire, &property->value);
}

static void visit_library(Wire *wire, void *object)
{
    Library *library = object;
    wire_text(wire, &library->shipped);
    wire_text(wire, &library->origin);
    visit_bytes(wire, &library->source);
    if (!wire->out)
        library->tables = NULL;
}

static void visit_file(Wire *wire, void *object)
{
    InputFile *file = object;
    wire_text(wire, &file->path);
    wire_text(wire, &file->name);
}

static void visit_step_orders(Wire *wire, void *object)
{
    StepOrders *orders = object;
    WIRE_ARRAY(wire, orders->files, orders->file_count, visit_file);
    WIRE_ARRAY(wire, orders->bounds, orders->bound_count, visit_bytes);
    wire_text(wire, &orders->gathered);
    WIRE_ARRAY(wire, orders->ranks_before, orders->rank_count, NULL);
    wire_text(wire, &orders->attempts);
    WIRE_ARRAY(wire, orders->shipped, orders->shipped_count, wire_text);
}

static void visit_parcel(Wire *wire, void *object)
{
    Parcel *parcel = object;
    Settings *settings = &parcel->settings;
    wire_text(wire, &settings->temp_dir);
    WIRE_ARRAY(wire, settings->path_maps, settings->path_map_count, visit_property);
    WIRE_ARRAY(wire, settings->properties, settings->property_count, visit_property);
    wire_text(wire, &parcel->folder);
    WIRE_ARRAY(wire, parcel->libraries, parcel->library_count, visit_library);
    WIRE_ARRAY(wire, parcel->facts, parcel->node_count, NULL);
    WIRE_ARRAY(wire, parcel->steps, parcel->step_count, visit_step_orders);
}

bool parcel_orders(ParcelWire *wire)
{
    WIRE_ONE(&wire->wire, wire->parcel, visit_parcel);
    return wire_finish(&wire->wire);
}

/* ---- Reports ---- */

static void visit_error(Wire *wire, void *object)
{
    visit_span(wire, &((Error *)object)->where);
}

static void visit_warning(Wire *wire, void *object)
{
    Warning *warning = object;
    visit_span(wire, &warning->where);
    wire_text(wire, &warning->cause);
    wire_text(wire, &warning->facts);
    wire_text(wire, &warning->hint);
}

static void visit_step_report(Wire *wire, void *object)
{
    StepReport *report = object;
    WIRE_ONE(wire, report->failure, visit_error);
    WIRE_ARRAY(wire, report->absorbed_rows, report->absorbed_count, NULL);
    WIRE_ARRAY(wire, report->samples.bytes, report->samples.length, NULL);
    wire_text(wire, &report->part);
}

static void visit_report(Wire *wire, void *object)
{
    Report *report = object;
    WIRE_ARRAY(wire, report->steps, report->step_count, visit_step_report);
    WIRE_ARRAY(wire, report->warnings.items, report->warnings.count, visit_warning);
}

bool parcel_report(ParcelWire *wire, Report **report)
{
    WIRE_ONE(&wire->wire, *report, visit_report);
    return wire_finish(&wire->wire);
}
