/* Both plans are shown as graphs: the logical one is the graph before any rewrite. */
#include "optimize/explain.h"
#include "base/secrets.h"

#include "base/terminal.h"
#include "expr/spell.h"
#include "function/catalog.h"
#include "optimize/fragments.h"
#include "optimize/load_files.h"

#include <math.h>

#define LARGEST_REAL_SIZE 1e14 /* A pipe counts as larger than any file. */

typedef struct Explanation {
    const Plan *const *targets;
    size_t target_count;
    const Settings *settings;
    bool dot;
    bool in_stages;
    GuardedArena arena;
    Buffer lines; /* Of the step in hand, each ending in a NUL. */
    Buffer text;
} Explanation;

/* ---- What a step does ---- */

static void begin_line(Buffer *lines, const char *label)
{
    buffer_add_byte(lines, '\0');
    buffer_add_text(lines, label);
}

static void add_column(Buffer *lines, const Node *node, size_t column)
{
    if (column == NO_COLUMN)
        buffer_add_text(lines, "null");
    else if (node->types[column].name)
        buffer_add_text(lines, node->types[column].name);
    else
        buffer_printf(lines, "$%zu", column);
}

static void add_columns(Buffer *lines, const char *label, const Node *node, Columns columns)
{
    begin_line(lines, label);
    for (size_t i = 0; i < columns.count; i++) {
        buffer_add_text(lines, i ? ", " : " ");
        add_column(lines, node, columns.at[i]);
    }
}

static void describe_predicate(Buffer *lines, const Node *node, const TrPredicate *predicate)
{
    static const char *const words[] = {
        "==", "!=", "<", "<=", ">", ">=", "is null", "is not null"
    };
    begin_line(lines, "may skip unless ");
    add_column(lines, node, predicate->column);
    buffer_printf(lines, " %s", predicate->value_count > 1 ? "in" : words[predicate->comparison]);
    for (size_t i = 0; i < predicate->value_count; i++) {
        buffer_add_text(lines, i ? ", " : " ");
        expr_spell(lines, &(Expr){ .kind = EXPR_CONSTANT, .value = predicate->values[i] });
    }
}

static void add_partition_test(Buffer *lines, const PartitionTest *test, bool is_part)
{
    if (test->condition) {
        expr_spell(lines, test->condition);
        return;
    }
    buffer_add_text(lines, is_part ? "(" : "");
    for (size_t i = 0; i < test->count; i++) {
        buffer_add_text(lines, i == 0 ? "" : test->any ? " OR " : " AND ");
        add_partition_test(lines, test->parts[i], true);
    }
    buffer_add_text(lines, is_part ? ")" : "");
}

/* Follows the name of a tuple or a bag of which only these fields are read. */
static void add_wanted(Buffer *lines, const TrWanted *wanted, const Field *type)
{
    if (!wanted || !wanted->fields)
        return;
    const char *separator = "";
    buffer_add_text(lines, ".(");
    for (size_t i = 0; i < type->count; i++) {
        if (!wanted->fields[i].read)
            continue;
        if (type->fields[i].name)
            buffer_printf(lines, "%s%s", separator, type->fields[i].name);
        else
            buffer_printf(lines, "%s$%zu", separator, i);
        add_wanted(lines, &wanted->fields[i], &type->fields[i]);
        separator = ", ";
    }
    buffer_add_byte(lines, ')');
}

static void describe_load(Buffer *lines, const Node *node)
{
    const LoadSpec *load = node->plan->load;
    size_t start = lines->length;
    buffer_printf(lines, " '%s' using %s", load->location, load->source.name);
    if (*buffer_text(lines) && !lines->failed)
        secrets_mask(lines->bytes + start);
    if (!schema_is_known(&node->plan->schema))
        return;
    begin_line(lines, "reads");
    const char *separator = " ";
    for (size_t i = 0; i < node->width; i++) {
        if (!node->live[i])
            continue;
        buffer_add_text(lines, separator);
        add_column(lines, node, i);
        if (i < size_min(load->schema.count, node->width - load->partitions.count))
            add_wanted(lines, tr_wanted_field(&node->nested, i), &load->schema.fields[i]);
        separator = ", ";
    }
    buffer_add_text(lines, *separator == ' ' ? " no field" : "");
    if (node->partition_test) {
        begin_line(lines, "partitions where ");
        add_partition_test(lines, node->partition_test, false);
    }
    for (const TrPredicate *test = node->predicates; test; test = test->next)
        describe_predicate(lines, node, test);
    for (size_t i = 0; i < node->key_range_count; i++) {
        const Node *owner = node->key_ranges[i].owner;
        begin_line(lines, "may skip rows whose ");
        add_column(lines, node, node->key_ranges[i].column);
        buffer_printf(lines, " is outside the keys of #%zu",
                      owner->inputs[owner->build].node->index + 1);
    }
}

static void describe_compute(Buffer *lines, const Node *node)
{
    for (size_t i = 0; i < node->condition_count; i++) {
        begin_line(lines, "filter ");
        expr_spell(lines, node->conditions[i]);
    }
    size_t column = 0;
    for (const Item *item = node->items; item < node->items + node->item_count; item++) {
        if (item->flatten || node->live[column]) {
            begin_line(lines, "generate ");
            item_spell(lines, item);
        }
        column += node->ragged ? 0 : item_width(item);
    }
}

static void describe_keyed(Buffer *lines, const Node *node)
{
    for (size_t at = 0; at < node->input_count; at++) {
        const NodeInput *input = &node->inputs[at];
        if (input->keys.count)
            add_columns(lines, "by", input->node, input->keys);
        buffer_add_text(lines, input->outer ? " (outer)" : "");
        if (input->bag != NO_COLUMN)
            add_columns(lines, "bag of", input->node, input->fields);
        if (input->top)
            buffer_printf(lines, " (trimmed to the top %zu)", input->top);
        for (size_t i = 0; i < input->aggregate_count; i++) {
            const Aggregate *aggregate = &input->aggregates[i];
            begin_line(lines, "combine ");
            buffer_printf(lines, "%s into $%zu", aggregate->binding->function->name,
                          aggregate->output);
        }
    }
    if (node->top) {
        begin_line(lines, "keep the first ");
        buffer_printf(lines, "%llu", (unsigned long long)node->top);
    }
}

static void describe_spool(Buffer *lines, const Node *node)
{
    if (node->pig_tasks) {
        describe_keyed(lines, node);
        begin_line(lines, "deal to ");
        buffer_printf(lines, "%zu instances", node->pig_tasks);
    }
}

static void describe_limit(Buffer *lines, const Node *node)
{
    begin_line(lines, "to ");
    expr_spell(lines, node->plan->count);
}

static void describe_stream(Buffer *lines, const Node *node)
{
    begin_line(lines, "through ");
    buffer_printf(lines, "`%s`", node->plan->command->command);
}

static void describe_store(Buffer *lines, const Node *node)
{
    const StoreSpec *store = node->plan->store;
    begin_line(lines, "into ");
    buffer_printf(lines, "'%s' using %s", store->location, last_name_part(store->callee.name));
}

static void describe_exchange(Buffer *lines, const Node *node)
{
    static const char *const routings[] = {
        [ROUTE_BY_HASH] = "by hash",
        [ROUTE_BY_RANGE] = "by range",
        [ROUTE_IN_ORDER] = "in order",
        [ROUTE_TO_ALL] = "to all",
    };
    const Exchange *exchange = &node->exchange;
    if (node->kind == NODE_SEND) {
        buffer_printf(lines, " %s", routings[exchange->routing]);
        describe_keyed(lines, node);
    }
    for (size_t i = 0; i < exchange->sender_count; i++)
        buffer_printf(lines, "%s #%zu of stage %zu", i ? "," : " from",
                      exchange->senders[i].index + 1, exchange->senders[i].fragment + 1);
}

static void describe_work(Buffer *lines, const Node *node)
{
    switch (node->kind) {
    case NODE_LOAD:
        describe_load(lines, node);
        break;
    case NODE_COMPUTE:
        describe_compute(lines, node);
        break;
    case NODE_GROUP:
    case NODE_JOIN:
    case NODE_ORDER:
    case NODE_RANK:
        describe_keyed(lines, node);
        break;
    case NODE_LIMIT:
        describe_limit(lines, node);
        break;
    case NODE_STREAM:
        describe_stream(lines, node);
        break;
    case NODE_STORE:
        describe_store(lines, node);
        break;
    case NODE_SEND:
    case NODE_RECEIVE:
    case NODE_RENUMBER:
        describe_exchange(lines, node);
        break;
    case NODE_SPOOL:
        describe_spool(lines, node);
        break;
    case NODE_ROWS:
    case NODE_UNION:
    case NODE_SCALAR:
    case NODE_COLLECT:
    case NODE_ASSERT:
        break;
    }
}

/* The build side, the key filters, and the sizes that they were chosen by. */
static void describe_decisions(Buffer *lines, const Node *node)
{
    if (node->kind == NODE_JOIN && !isnan(node->size)) {
        begin_line(lines, "builds on ");
        buffer_printf(lines, "#%zu", node->inputs[node->build].node->index + 1);
    }
    for (size_t at = 0; at < node->input_count; at++) {
        const NodeInput *input = &node->inputs[at];
        for (size_t i = 0; i < input->key_filter_count; i++) {
            const KeyFilter *filter = &input->key_filters[i];
            begin_line(lines, "may drop rows of ");
            buffer_printf(lines, "#%zu whose ", input->node->index + 1);
            add_column(lines, input->node, filter->column);
            buffer_printf(lines, " has no match in #%zu",
                          filter->owner->inputs[filter->owner->build].node->index + 1);
        }
    }
    bool is_new = node->width && (node->input_count != 1 || node->size != node->inputs->node->size);
    if (is_new && node->size >= MIB && node->size < LARGEST_REAL_SIZE) {
        begin_line(lines, "about ");
        buffer_printf(lines, "%.0f MiB", node->size / MIB);
    }
}

static void describe(Buffer *lines, const Node *node, bool is_physical)
{
    lines->length = 0;
    if (node->plan->alias)
        buffer_printf(lines, "%s: ", node->plan->alias);
    bool is_distinct = node->kind == NODE_GROUP && node->plan->kind == PLAN_DISTINCT;
    buffer_add_text(lines, is_distinct ? "distinct" : node_kind_name(node->kind));
    for (size_t i = 0; i < node->input_count; i++)
        buffer_printf(lines, "%s#%zu", i ? ", " : " ", node->inputs[i].node->index + 1);
    describe_work(lines, node);
    if (is_physical)
        describe_decisions(lines, node);
    buffer_add_byte(lines, '\0');
}

/* ---- Laying it out ---- */

static void add_dot_text(Buffer *out, const char *text)
{
    Buffer shown = { 0 };
    terminal_escape(&shown, text, strlen(text));
    for (const char *at = buffer_text(&shown); *at; at++) {
        buffer_add_text(out, *at == '"' || *at == '\\' ? "\\" : "");
        buffer_add_byte(out, *at);
        buffer_add_text(out, *at == '&' ? "amp;" : "");
    }
    out->failed |= shown.failed;
    buffer_free(&shown);
}

static void add_dot_node(Buffer *out, const char *plan, const Node *node, const Buffer *lines)
{
    buffer_printf(out, "    %s%zu [label=\"#%zu ", plan, node->index, node->index + 1);
    for (size_t at = 0; at < lines->length; at += strlen(lines->bytes + at) + 1) {
        add_dot_text(out, lines->bytes + at);
        buffer_add_text(out, "\\l");
    }
    buffer_add_text(out, "\"];\n");
    for (size_t i = 0; i < node->input_count + node->scalar_count; i++) {
        bool is_input = i < node->input_count;
        const Node *from = is_input ? node->inputs[i].node : node->scalars[i - node->input_count];
        buffer_printf(out, "    %s%zu -> %s%zu%s;\n", plan, from->index, plan, node->index,
                      is_input ? "" : " [style=dashed]");
    }
}

static void add_text_node(Buffer *out, const Node *node, const Buffer *lines)
{
    for (size_t at = 0; at < lines->length; at += strlen(lines->bytes + at) + 1) {
        if (at == 0)
            buffer_printf(out, "  #%-3zu ", node->index + 1);
        else
            buffer_add_text(out, "         ");
        terminal_escape(out, lines->bytes + at, strlen(lines->bytes + at));
        buffer_add_byte(out, '\n');
    }
}

/* `plan` is one word, for Graphviz. */
static void add_graph(Explanation *explanation, const char *plan, const char *title,
                      const Graph *graph, bool is_physical)
{
    Buffer *out = &explanation->text;
    if (explanation->dot)
        buffer_printf(out, "  subgraph cluster_%s {\n    label=\"%s\";\n", plan, title);
    else
        buffer_printf(out, "%s%s\n", is_physical ? "\n" : "", title);
    for (size_t i = 0; i < graph->node_count; i++) {
        describe(&explanation->lines, graph->nodes[i], is_physical);
        out->failed |= explanation->lines.failed;
        if (out->failed)
            return;
        if (explanation->dot)
            add_dot_node(out, plan, graph->nodes[i], &explanation->lines);
        else
            add_text_node(out, graph->nodes[i], &explanation->lines);
    }
    buffer_add_text(out, explanation->dot ? "  }\n" : "");
}

/* A job has these sizes from its open scans. Here an input need not exist. */
static void measure_inputs(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *node = graph->nodes[i];
        if (node->kind != NODE_LOAD)
            continue;
        Scan *scan = load_open_scan(node, graph->settings, &(Error){ 0 });
        node->size = scan ? (double)scan_size(scan) : NAN;
        node->most_tasks = SIZE_MAX;
        scan_close(scan);
    }
}

static void add_stages(Explanation *explanation, Graph *graph)
{
    GuardedArena *arena = &explanation->arena;
    /* The cores decide how many tasks there are, which is not shown. Any above 1 cut alike. */
    Fragments fragments = graph_cut(graph, 2);
    for (size_t i = 0; i < fragments.count; i++) {
        const Fragment *fragment = fragments.at[i];
        const char *place = fragment->in_submitter ? ", in the submitter" : "";
        add_graph(explanation, guarded_printf(arena, "Stage%zu_", i + 1),
                  guarded_printf(arena, "Stage %zu%s", i + 1, place), &fragment->graph, true);
    }
}

static void add_queries(Buffer *out, const Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        const Plan *plan = graph->nodes[i]->plan;
        if (plan->pig_latin && (i == 0 || plan != graph->nodes[i - 1]->plan))
            buffer_printf(out, "The query on line %zu, in Pig Latin\n%s\n", span_line(plan->where),
                          plan->pig_latin);
    }
}

static bool explain(void *argument)
{
    Explanation *explanation = argument;
    Settings as_written = *explanation->settings;
    as_written.rewrite = false;
    Buffer *out = &explanation->text;
    buffer_add_text(out, explanation->dot ? "digraph plans {\n  node [shape=box];\n" : "");
    const Plan *const *targets = explanation->targets;
    size_t count = explanation->target_count;
    Graph *graph = graph_build(targets, count, &as_written, &explanation->arena);
    if (!explanation->dot)
        add_queries(out, graph);
    add_graph(explanation, "Logical", "Logical plan", graph, false);
    graph = graph_build(targets, count, explanation->settings, &explanation->arena);
    measure_inputs(graph);
    graph_estimate(graph);
    add_graph(explanation, "Physical", "Physical plan", graph, true);
    if (explanation->in_stages)
        add_stages(explanation, graph);
    buffer_add_text(out, explanation->dot ? "}\n" : "");
    return true;
}

bool explain_plans(const Plan *const *targets, size_t count, const Settings *settings,
                   bool in_stages, bool dot, FILE *out, Error *err)
{
    Arena memory = { 0 };
    Explanation explanation = { .arena.plain = &memory,
                                .targets = targets,
                                .target_count = count,
                                .settings = settings,
                                .dot = dot,
                                .in_stages = in_stages };
    bool explained = guarded_run(&explanation.arena, explain, &explanation, err) &&
                     (!explanation.text.failed || error_no_memory(err));
    if (explained)
        fputs(buffer_text(&explanation.text), out);
    arena_free(&memory);
    buffer_free(&explanation.lines);
    buffer_free(&explanation.text);
    return explained;
}
