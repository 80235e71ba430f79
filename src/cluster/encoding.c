/* The encoding of requests and reports: a WireCoder for each struct, which lists the members that
 * travel. A member that is not listed arrives as zero. */
#include "cluster/messages.h"

#include "format/codec/codec.h"
#include "function/builtins/builtins.h"
#include "function/catalog.h"
#include "host/host.h"
#include "value/bag.h"
#include "value/time/zone.h"

static WireCoder code_source, code_value, code_expr, code_plan, code_node;

/* ---- Places, types and values ---- */

static void code_text(Wire *wire, void *slot)
{
    WIRE_TEXT(wire, *(const char **)slot);
}

static void code_flag(Wire *wire, void *slot)
{
    WIRE_NUMBER(wire, *(bool *)slot);
}

static void code_size(Wire *wire, void *slot)
{
    WIRE_NUMBER(wire, *(size_t *)slot);
}

static void code_count(Wire *wire, void *slot)
{
    WIRE_NUMBER(wire, *(uint64_t *)slot);
}

static void code_span(Wire *wire, Span *span)
{
    WIRE_SHARED(wire, span->source, code_source);
    WIRE_NUMBER(wire, span->offset);
    WIRE_NUMBER(wire, span->length);
}

static void code_source(Wire *wire, void *object)
{
    Source *source = object;
    WIRE_TEXT(wire, source->name);
    WIRE_TEXT(wire, source->entered);
    WIRE_BYTES(wire, source->text, source->length);
    WIRE_NUMBER(wire, source->lines_before);
    code_span(wire, &source->entered_at);
}

static void code_field(Wire *wire, void *object)
{
    Field *field = object;
    WIRE_TEXT(wire, field->name);
    WIRE_TEXT(wire, field->tuple_name);
    WIRE_NUMBER(wire, field->type);
    WIRE_NUMBER(wire, field->count);
    field->fields = wire_shared(wire, field->fields, field->count, sizeof *field, code_field);
}

/* The bags in a plan are small ones. */
static void code_bag(Wire *wire, void *object)
{
    Bag *bag = object;
    WIRE_ARRAY(wire, bag->first.tuples, bag->first.count, code_value);
    bag->count = bag->first.count;
}

/* A named zone has another number in each process, so its name travels. */
static void code_zone(Wire *wire, Zone *zone)
{
    const char *name = wire_text(wire, wire->out ? zone_name(*zone) : NULL);
    Zone own = { 0 };
    if (!name || wire->out) {
        zone->id = 0;
        return;
    }
    /* The machine's zone is known by its name only once it has been loaded. */
    zone_default(&((TaskWire *)wire)->request->settings, &own, &(Error){ 0 });
    if (zone_find(name, strlen(name), &own, wire->err))
        zone->id = own.id;
}

static void code_value(Wire *wire, void *object)
{
    Value *value = object;
    WIRE_NUMBER(wire, value->type);
    WIRE_NUMBER(wire, value->length);
    if (type_has_bytes(value->type))
        value->as.text = wire_bytes(wire, value->as.text, value->length);
    else if (value->type == TR_BAG)
        WIRE_SHARED(wire, value->as.bag, code_bag);
    else if (type_is_complex(value->type))
        value->as.fields =
            wire_array(wire, value->as.fields, value_cell_count(*value), sizeof *value, code_value);
    else if (value->type != TR_NULL)
        WIRE_NUMBER(wire, value->as.integer);
    if (value->type == TR_DATETIME)
        code_zone(wire, &value->zone);
}

/* ---- Descriptors travel as their library's number and their row's ---- */

static const char *shipped_path(TaskWire *own, const char *name)
{
    return guarded_printf(own->wire.arena, "%s/%s", own->shipped_folder, name);
}

static bool load_library(TaskWire *own, Library *library, size_t index)
{
    Error *err = own->wire.err;
    if (library->shipped) {
        const char *path = shipped_path(own, library->shipped);
        index = own->registry->count;
        registry_load(own->registry, path, NULL, NOWHERE, err);
    } else if (library->origin) {
        Buffer source = { .bytes = guarded_copy(own->wire.arena, library->source,
                                                library->source_length + 1),
                          .length = library->source_length };
        const char **files = GUARDED_ARRAY(own->wire.arena, const char *, library->file_count + 1);
        for (size_t i = 0; i < library->file_count; i++)
            files[i] = shipped_path(own, library->files[i]);
        index = own->registry->count;
        Entry entry = { .origin = library->origin, .source = &source, .files = files };
        hosts_restore(own->registry, &entry, &own->request->settings, err);
    }
    library->tables = registry_tables(own->registry, index);
    return library->tables != NULL;
}

/* RANDOM with a seed has a row outside the tables. */
static bool stands_for(const Row *row, RowKind kind, const Row *used)
{
    if (kind == ROW_FUNCTION)
        return row == used || (const Row *)builtin_with_options((const TrFunction *)row) == used;
    return row->name == used->name;
}

static const void *write_descriptor(TaskWire *own, RowKind kind, const Row *used)
{
    for (size_t i = 0; i < own->request->library_count; i++) {
        Entry entry = { .tables = own->request->libraries[i].tables };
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
static const void *read_descriptor(TaskWire *own, RowKind kind)
{
    size_t index = wire_number(&own->wire, 0);
    size_t row = wire_number(&own->wire, 0);
    if (!wire_check(&own->wire, index < own->request->library_count))
        return NULL;
    Library *library = &own->request->libraries[index];
    if (!library->tables && !load_library(own, library, index))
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
static const void *code_descriptor(Wire *wire, RowKind kind, const void *used)
{
    TaskWire *own = (TaskWire *)wire;
    return used ? write_descriptor(own, kind, used) : read_descriptor(own, kind);
}

static void code_load_function(Wire *wire, LoadSpec *spec)
{
    LoadFunction *function = &spec->function;
    WIRE_NUMBER(wire, function->builtin);
    if (wire_number(wire, function->source != NULL))
        function->source = code_descriptor(wire, ROW_SOURCE, function->source);
    else
        function->loader = code_descriptor(wire, ROW_LOADER, function->loader);
    bool measures = wire_number(wire, spec->source.measure != NULL);
    if (function->source || function->loader)
        spec->source = source_of(*function);
    if (!measures)
        spec->source.measure = NULL;
}

static void code_sink(Wire *wire, StoreFunction *function)
{
    WIRE_NUMBER(wire, function->builtin);
    if (wire_number(wire, function->sink != NULL))
        function->sink = code_descriptor(wire, ROW_SINK, function->sink);
    else
        function->storer = code_descriptor(wire, ROW_STORER, function->storer);
}

static void code_callee(Wire *wire, Callee *callee)
{
    WIRE_TEXT(wire, callee->name);
    WIRE_ARRAY(wire, callee->options, callee->option_count, code_text);
    code_span(wire, &callee->where);
}

/* ---- Expressions ---- */

static void code_binding(Wire *wire, void *object)
{
    Binding *binding = object;
    code_callee(wire, &binding->callee);
    const TrFunction *function = code_descriptor(wire, ROW_FUNCTION, binding->function);
    bool has_options = function && binding->callee.option_count;
    binding->function = has_options ? builtin_with_options(function) : function;
    WIRE_ARRAY(wire, binding->params, binding->param_count, code_field);
    code_field(wire, &binding->result);
    WIRE_ARRAY(wire, binding->signature.params, binding->signature.count, code_field);
    WIRE_NUMBER(wire, binding->signature.least);
    WIRE_NUMBER(wire, binding->signature.most);
    WIRE_NUMBER(wire, binding->builtin);
    WIRE_NUMBER(wire, binding->ragged);
    WIRE_NUMBER(wire, binding->number);
}

static void code_expr_pointer(Wire *wire, void *slot)
{
    WIRE_SHARED(wire, *(const Expr **)slot, code_expr);
}

static void code_item(Wire *wire, void *object)
{
    Item *item = object;
    WIRE_SHARED(wire, item->expr, code_expr);
    WIRE_NUMBER(wire, item->flatten);
    WIRE_NUMBER(wire, item->width);
    WIRE_NUMBER(wire, item->keeps_rest);
    WIRE_NUMBER(wire, item->descending);
}

static void code_expr(Wire *wire, void *object)
{
    Expr *expr = object;
    WIRE_NUMBER(wire, expr->kind);
    WIRE_NUMBER(wire, expr->index);
    code_field(wire, &expr->type);
    code_span(wire, &expr->where);
    WIRE_ARRAY(wire, expr->args, expr->arg_count, code_expr_pointer);
    WIRE_ARRAY(wire, expr->inner.at, expr->inner.count, code_item);
    code_value(wire, &expr->value);
    WIRE_SHARED(wire, expr->binding, code_binding);
    WIRE_SHARED(wire, expr->relation, code_plan);
}

/* ---- What nodes read from the logical plan ---- */

static void code_partition_key(Wire *wire, void *object)
{
    PartitionKey *key = object;
    WIRE_TEXT(wire, key->name);
    WIRE_TEXT(wire, key->spelled);
}

static void code_load(Wire *wire, void *object)
{
    LoadSpec *spec = object;
    WIRE_TEXT(wire, spec->location);
    code_span(wire, &spec->where);
    code_callee(wire, &spec->callee);
    code_load_function(wire, spec);
    code_field(wire, &spec->schema);
    WIRE_TEXT(wire, spec->note);
    WIRE_TEXT(wire, spec->schema_files);
    WIRE_ARRAY(wire, spec->partitions.keys, spec->partitions.count, code_partition_key);
    WIRE_TEXT(wire, spec->paths.folder);
    WIRE_ARRAY(wire, spec->paths.items, spec->paths.count, code_text);
}

static void code_store(Wire *wire, void *object)
{
    StoreSpec *spec = object;
    WIRE_TEXT(wire, spec->location);
    WIRE_TEXT(wire, spec->path);
    code_span(wire, &spec->where);
    code_callee(wire, &spec->callee);
    code_sink(wire, &spec->function);
    code_field(wire, &spec->schema);
    WIRE_ARRAY(wire, spec->partitions.keys, spec->partitions.count, code_partition_key);
    const char *codec = wire_text(wire, spec->codec ? spec->codec->name : NULL);
    spec->codec = codec ? codec_named(codec) : NULL;
    WIRE_TEXT(wire, spec->folder.compression);
    WIRE_TEXT(wire, spec->folder.extension);
    WIRE_NUMBER(wire, spec->folder.overwrite);
    WIRE_NUMBER(wire, spec->folder.schema_delimiter);
    WIRE_NUMBER(wire, spec->folder.one_part);
    WIRE_NUMBER(wire, spec->folder.one_file);
    WIRE_NUMBER(wire, spec->folder.header_without_rows);
    WIRE_NUMBER(wire, spec->folder.block_size);
    WIRE_ARRAY(wire, spec->sort_columns, spec->sort_count, code_size);
    WIRE_ARRAY(wire, spec->sort_descending, spec->sort_count, code_flag);
}

static void code_command(Wire *wire, void *object)
{
    StreamCommand *command = object;
    WIRE_TEXT(wire, command->command);
    WIRE_TEXT(wire, command->input.file);
    WIRE_TEXT(wire, command->output.file);
    code_callee(wire, &command->input.callee);
    code_callee(wire, &command->output.callee);
    code_sink(wire, &command->sink);
    WIRE_SHARED(wire, command->load, code_load);
    WIRE_ARRAY(wire, command->shipped, command->shipped_count, code_text);
}

static void code_input_schema(Wire *wire, void *object)
{
    PlanInput *input = object;
    Plan bare = { .schema = input->plan ? input->plan->schema : field_of(TR_TUPLE) };
    code_field(wire, &bare.schema);
    input->plan = guarded_copy(wire->arena, &bare, sizeof bare);
}

/* Of its inputs, only their schemas. What is collected or given by the caller stays with the
 * submitter. */
static void code_plan(Wire *wire, void *object)
{
    Plan *plan = object;
    WIRE_NUMBER(wire, plan->kind);
    WIRE_NUMBER(wire, plan->dense);
    WIRE_TEXT(wire, plan->alias);
    code_span(wire, &plan->where);
    code_field(wire, &plan->schema);
    WIRE_ARRAY(wire, plan->inputs, plan->input_count, code_input_schema);
    WIRE_SHARED(wire, plan->count, code_expr);
    if (plan->kind == PLAN_ORDER)
        WIRE_ARRAY(wire, plan->items.at, plan->items.count, code_item);
    WIRE_SHARED(wire, plan->load, code_load);
    WIRE_SHARED(wire, plan->store, code_store);
    WIRE_SHARED(wire, plan->command, code_command);
}

/* ---- Nodes ---- */

static void code_aggregate(Wire *wire, void *object)
{
    Aggregate *aggregate = object;
    WIRE_SHARED(wire, aggregate->binding, code_binding);
    WIRE_NUMBER(wire, aggregate->argument);
    WIRE_NUMBER(wire, aggregate->condition);
    WIRE_NUMBER(wire, aggregate->output);
}

static void code_sort_key(Wire *wire, void *object)
{
    BagSortKey *key = object;
    WIRE_NUMBER(wire, key->field);
    WIRE_NUMBER(wire, key->order);
    WIRE_NUMBER(wire, key->and_later_fields);
}

/* A node of the fragment, by its index. It has travelled already, as nodes come after their needs.
 */
static void code_link(Wire *wire, void *slot)
{
    Node **link = slot;
    const Graph *graph = &((TaskWire *)wire)->request->fragment.graph;
    size_t place = wire_number(wire, *link ? (*link)->index + 1 : 0);
    *link = place && wire_check(wire, place <= graph->node_count) ? graph->nodes[place - 1] : NULL;
}

static void code_input(Wire *wire, void *object)
{
    NodeInput *input = object;
    code_link(wire, &input->node);
    WIRE_ARRAY(wire, input->keys.at, input->keys.count, code_size);
    WIRE_ARRAY(wire, input->fields.at, input->fields.count, code_size);
    WIRE_NUMBER(wire, input->outer);
    WIRE_NUMBER(wire, input->side);
    WIRE_NUMBER(wire, input->bag);
    WIRE_NUMBER(wire, input->ragged);
    WIRE_NUMBER(wire, input->top);
    WIRE_ARRAY(wire, input->order.keys, input->order.count, code_sort_key);
    WIRE_ARRAY(wire, input->aggregates, input->aggregate_count, code_aggregate);
}

static void code_fused(Wire *wire, void *object)
{
    FusedStep *fused = object;
    WIRE_TEXT(wire, fused->alias);
    WIRE_NUMBER(wire, fused->conditions);
}

static void code_node_ref(Wire *wire, void *object)
{
    NodeRef *ref = object;
    WIRE_NUMBER(wire, ref->fragment);
    WIRE_NUMBER(wire, ref->index);
}

static void code_bound(Wire *wire, void *object)
{
    KeyBound *bound = object;
    WIRE_BYTES(wire, bound->key, bound->length);
}

static void code_exchange(Wire *wire, Exchange *exchange)
{
    WIRE_NUMBER(wire, exchange->routing);
    WIRE_NUMBER(wire, exchange->partitions);
    WIRE_NUMBER(wire, exchange->input);
    WIRE_SHARED(wire, exchange->consumer, code_node);
    WIRE_ARRAY(wire, exchange->senders, exchange->sender_count, code_node_ref);
    WIRE_ARRAY(wire, exchange->bounds, exchange->bound_count, code_bound);
    WIRE_TEXT(wire, exchange->gathered);
    WIRE_ARRAY(wire, exchange->ranks_before, exchange->rank_count, code_count);
}

static void code_predicate(Wire *wire, void *object)
{
    TrPredicate *predicate = object;
    WIRE_NUMBER(wire, predicate->column);
    WIRE_NUMBER(wire, predicate->comparison);
    WIRE_ARRAY(wire, predicate->values, predicate->value_count, code_value);
    WIRE_SHARED(wire, predicate->next, code_predicate);
}

static void code_wanted(Wire *wire, TrWanted *wanted, const Field *type)
{
    WIRE_NUMBER(wire, wanted->read);
    if (!wire_number(wire, wanted->fields != NULL))
        return;
    if (!wire->out)
        wanted->fields = GUARDED_ARRAY(wire->arena, TrWanted, type->count);
    for (size_t i = 0; wanted->fields && i < type->count; i++)
        code_wanted(wire, (TrWanted *)&wanted->fields[i], &type->fields[i]);
}

static void code_node(Wire *wire, void *object)
{
    Node *node = object;
    WIRE_NUMBER(wire, node->kind);
    WIRE_NUMBER(wire, node->fragment);
    WIRE_NUMBER(wire, node->index);
    WIRE_NUMBER(wire, node->number);
    WIRE_SHARED(wire, node->plan, code_plan);
    WIRE_ARRAY(wire, node->inputs, node->input_count, code_input);
    WIRE_ARRAY(wire, node->scalars, node->scalar_count, code_link);
    WIRE_ARRAY(wire, node->types, node->width, code_field);
    WIRE_ARRAY(wire, node->live, node->width, code_flag);
    WIRE_ARRAY(wire, node->conditions, node->condition_count, code_expr_pointer);
    WIRE_ARRAY(wire, node->items, node->item_count, code_item);
    WIRE_ARRAY(wire, node->fused, node->fused_count, code_fused);
    code_span(wire, &node->used_at);
    WIRE_SHARED(wire, node->furthest, code_expr);
    WIRE_SHARED(wire, node->predicates, code_predicate);
    if (node->kind == NODE_LOAD && node->plan && node->plan->load)
        code_wanted(wire, &node->nested, &node->plan->load->schema);
    WIRE_NUMBER(wire, node->whole_rows);
    WIRE_NUMBER(wire, node->ragged);
    WIRE_NUMBER(wire, node->top);
    WIRE_NUMBER(wire, node->build);
    WIRE_NUMBER(wire, node->layout.shuffled);
    WIRE_NUMBER(wire, node->layout.parts);
    code_exchange(wire, &node->exchange);
}

/* ---- Requests ---- */

static void code_file(Wire *wire, void *object)
{
    InputFile *file = object;
    WIRE_TEXT(wire, file->path);
    WIRE_TEXT(wire, file->name);
    WIRE_NUMBER(wire, file->size);
    WIRE_NUMBER(wire, file->regular);
    WIRE_NUMBER(wire, file->info.kind);
    WIRE_NUMBER(wire, file->info.size);
    const char *version = wire_bytes(wire, file->info.version, sizeof file->info.version);
    if (!wire->out && version)
        memcpy(file->info.version, version, sizeof file->info.version);
}

static void code_node_files(Wire *wire, void *object)
{
    NodeFiles *files = object;
    WIRE_ARRAY(wire, files->files, files->file_count, code_file);
    WIRE_TEXT(wire, files->ticket);
    WIRE_ARRAY(wire, files->shipped, files->shipped_count, code_text);
}

static void read_node(Wire *wire, Graph *graph)
{
    Node *node = GUARDED_NEW(wire->arena, Node);
    code_node(wire, node);
    GUARDED_PUSH(wire->arena, graph->nodes, graph->node_count, node);
    if (node->kind == NODE_SCALAR && node->plan)
        pointer_map_put(&graph->scalars, node->plan, 0, node);
}

bool code_fragment(TaskWire *own)
{
    Wire *wire = &own->wire;
    Fragment *fragment = &own->request->fragment;
    Graph *graph = &fragment->graph;
    for (size_t i = 0; !wire->out && i < own->request->library_count; i++) {
        Library *library = &own->request->libraries[i]; /* No node names a file system's. */
        if (library->has_file_systems && !load_library(own, library, i))
            return false;
    }
    WIRE_NUMBER(wire, fragment->index);
    WIRE_NUMBER(wire, fragment->tasks);
    graph->scalars.arena = wire->arena;
    size_t count = wire_number(wire, graph->node_count);
    for (size_t i = 0; i < count && wire_check(wire, true); i++) {
        if (wire->out)
            code_node(wire, guarded_copy(wire->arena, graph->nodes[i], sizeof(Node)));
        else
            read_node(wire, graph);
    }
    WIRE_ARRAY(wire, graph->targets, graph->target_count, code_link);
    WIRE_ARRAY(wire, own->request->nodes, count, code_node_files);
    return wire_check(wire, true);
}

static void code_property(Wire *wire, void *object)
{
    Property *property = object;
    WIRE_TEXT(wire, property->key);
    WIRE_TEXT(wire, property->value);
}

static void code_settings(Wire *wire, Settings *settings)
{
    WIRE_NUMBER(wire, settings->threads);
    WIRE_NUMBER(wire, settings->memory);
    WIRE_NUMBER(wire, settings->batch_rows);
    WIRE_NUMBER(wire, settings->stress);
    WIRE_NUMBER(wire, settings->strict);
    WIRE_NUMBER(wire, settings->overwrite);
    WIRE_NUMBER(wire, settings->stop_on_failure);
    WIRE_TEXT(wire, settings->temp_dir);
    WIRE_ARRAY(wire, settings->path_maps, settings->path_map_count, code_property);
    WIRE_ARRAY(wire, settings->properties, settings->property_count, code_property);
}

static void code_library(Wire *wire, void *object)
{
    Library *library = object;
    WIRE_TEXT(wire, library->shipped);
    WIRE_TEXT(wire, library->origin);
    WIRE_NUMBER(wire, library->has_file_systems);
    WIRE_BYTES(wire, library->source, library->source_length);
    WIRE_ARRAY(wire, library->files, library->file_count, code_text);
}

bool code_environment(TaskWire *own)
{
    Wire *wire = &own->wire;
    TaskRequest *request = own->request;
    code_settings(wire, &request->settings);
    WIRE_TEXT(wire, request->folder);
    WIRE_NUMBER(wire, request->started_millis);
    WIRE_NUMBER(wire, request->seed);
    WIRE_ARRAY(wire, request->libraries, request->library_count, code_library);
    return wire_check(wire, true);
}

/* ---- Reports. Their places mention the sources that the request has brought. ---- */

static void code_text_in_place(Wire *wire, char *text, size_t size)
{
    const char *arrived = wire_text(wire, text);
    if (!wire->out && arrived)
        snprintf(text, size, "%s", arrived);
}

static void code_error(Wire *wire, void *object)
{
    Error *err = object;
    WIRE_NUMBER(wire, err->kind);
    WIRE_NUMBER(wire, err->by_system);
    code_span(wire, &err->where);
    code_text_in_place(wire, err->message, sizeof err->message);
    code_text_in_place(wire, err->detail, sizeof err->detail);
    code_text_in_place(wire, err->hint, sizeof err->hint);
}

static void code_warning(Wire *wire, void *object)
{
    Warning *warning = object;
    code_span(wire, &warning->where);
    WIRE_NUMBER(wire, warning->count);
    const char *cause = wire_text(wire, warning->cause);
    warning->cause = cause ? guarded_text(wire->arena, cause, strlen(cause)) : NULL;
    WIRE_TEXT(wire, warning->facts);
    WIRE_TEXT(wire, warning->hint);
    WIRE_NUMBER(wire, warning->harmless);
    WIRE_NUMBER(wire, warning->evidence.owner);
    WIRE_NUMBER(wire, warning->evidence.against);
    WIRE_NUMBER(wire, warning->evidence.widths);
}

static void code_node_report(Wire *wire, void *object)
{
    NodeReport *report = object;
    WIRE_SHARED(wire, report->failure, code_error);
    WIRE_NUMBER(wire, report->usage.rows);
    WIRE_NUMBER(wire, report->usage.spilled);
    WIRE_NUMBER(wire, report->usage.slices);
    WIRE_NUMBER(wire, report->usage.merge_passes);
    report->usage.seconds =
        1e-9 * (double)wire_number(wire, (uint64_t)(1e9 * report->usage.seconds));
    WIRE_ARRAY(wire, report->fused_rows, report->fused_count, code_count);
    WIRE_TEXT(wire, report->token);
    WIRE_NUMBER(wire, report->ranks_used);
}

static void code_sent(Wire *wire, void *object)
{
    Sent *sent = object;
    WIRE_NUMBER(wire, sent->rows);
    WIRE_NUMBER(wire, sent->bytes);
    const char *samples = sent->samples.bytes;
    WIRE_BYTES(wire, samples, sent->samples.length);
    if (samples && !wire->out)
        sent->samples.bytes =
            guarded_copy(wire->arena, samples, sent->samples.length + BUFFER_SLACK);
}

bool code_report(TaskWire *own, TaskReport *report)
{
    Wire *wire = &own->wire;
    size_t shared_by_request = wire->shared_count;
    WIRE_ARRAY(wire, report->nodes, report->node_count, code_node_report);
    WIRE_ARRAY(wire, report->sent, report->node_count, code_sent);
    WIRE_ARRAY(wire, report->warnings.items, report->warnings.count, code_warning);
    wire->shared_count = shared_by_request; /* The next task has numbered its own from there. */
    return wire_check(wire, true);
}
