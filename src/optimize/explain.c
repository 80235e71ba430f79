/* Both plans are shown as graphs: the logical one is the graph before any rewrite. */
#include "optimize/explain.h"

#include "base/terminal.h"
#include "expr/spell.h"
#include "function/catalog.h"
#include "optimize/graph.h"

typedef struct Explanation {
    const Plan *const *targets;
    size_t target_count;
    const Settings *settings;
    bool dot;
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

static void describe_load(Buffer *lines, const Node *node)
{
    const LoadSpec *load = node->plan->load;
    buffer_printf(lines, " '%s' using %s", load->location, load->loader->name);
    if (!schema_is_known(&node->plan->schema))
        return;
    begin_line(lines, "reads");
    const char *separator = " ";
    for (size_t i = 0; i < node->width; i++) {
        if (!node->live[i])
            continue;
        buffer_add_text(lines, separator);
        add_column(lines, node, i);
        separator = ", ";
    }
    buffer_add_text(lines, *separator == ' ' ? " no field" : "");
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
    for (const NodeInput *input = node->inputs; input < node->inputs + node->input_count; input++) {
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

static void describe(Buffer *lines, const Node *node)
{
    static void (*const describers[NODE_KIND_COUNT])(Buffer *, const Node *) = {
        [NODE_LOAD] = describe_load,   [NODE_COMPUTE] = describe_compute,
        [NODE_GROUP] = describe_keyed, [NODE_JOIN] = describe_keyed,
        [NODE_ORDER] = describe_keyed, [NODE_RANK] = describe_keyed,
        [NODE_LIMIT] = describe_limit, [NODE_STREAM] = describe_stream,
        [NODE_STORE] = describe_store,
    };
    lines->length = 0;
    if (node->plan->alias)
        buffer_printf(lines, "%s: ", node->plan->alias);
    bool is_distinct = node->kind == NODE_GROUP && node->plan->kind == PLAN_DISTINCT;
    buffer_add_text(lines, is_distinct ? "distinct" : node_kind_name(node->kind));
    for (size_t i = 0; i < node->input_count; i++)
        buffer_printf(lines, "%s#%zu", i ? ", " : " ", node->inputs[i].node->index + 1);
    if (describers[node->kind])
        describers[node->kind](lines, node);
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

static void add_plan(Explanation *explanation, const char *plan, const Settings *settings)
{
    const Graph *graph =
        graph_build(explanation->targets, explanation->target_count, settings, &explanation->arena);
    Buffer *out = &explanation->text;
    if (explanation->dot)
        buffer_printf(out, "  subgraph cluster_%s {\n    label=\"%s plan\";\n", plan, plan);
    else
        buffer_printf(out, "%s plan\n", plan);
    for (size_t i = 0; i < graph->node_count; i++) {
        describe(&explanation->lines, graph->nodes[i]);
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

static bool explain(void *argument)
{
    Explanation *explanation = argument;
    Settings as_written = *explanation->settings;
    as_written.rewrite = false;
    Buffer *out = &explanation->text;
    buffer_add_text(out, explanation->dot ? "digraph plans {\n  node [shape=box];\n" : "");
    add_plan(explanation, "Logical", &as_written);
    buffer_add_text(out, explanation->dot ? "" : "\n");
    add_plan(explanation, "Physical", explanation->settings);
    buffer_add_text(out, explanation->dot ? "}\n" : "");
    return true;
}

bool explain_plans(const Plan *const *targets, size_t count, const Settings *settings, bool dot,
                   FILE *out, Error *err)
{
    Arena memory = { 0 };
    Explanation explanation = { .arena.plain = &memory,
                                .targets = targets,
                                .target_count = count,
                                .settings = settings,
                                .dot = dot };
    bool explained = guarded_run(&explanation.arena, explain, &explanation, err) &&
                     (!explanation.text.failed || error_no_memory(err));
    if (explained)
        fputs(buffer_text(&explanation.text), out);
    arena_free(&memory);
    buffer_free(&explanation.lines);
    buffer_free(&explanation.text);
    return explained;
}
