#include "exec/commit.h"

#include "base/interrupt.h"
#include "fs/commit.h"
#include "fs/tree.h"

#include <stdlib.h>

static bool is_pending(const Operator *op)
{
    return op->commit && op->outcome && !error_failed(op->outcome);
}

/* Also true if that cannot be told. */
static bool load_reads(const LoadSpec *load, const char *folder)
{
    InputFiles files = { 0 };
    bool reads = !paths_list(&load->paths, (FileChoice){ 0 }, &files, &(Error){ 0 }) &&
                 paths_may_reach(&load->paths, folder);
    for (size_t i = 0; !reads && i < files.count; i++) {
        char resolved[PATH_MAX];
        reads = files.items[i].regular &&
                (!fs_canonical(files.items[i].path, resolved) || tree_holds(folder, resolved));
    }
    input_files_free(&files);
    return reads;
}

/* Walks back from the targets that have failed. `feeds` has room for a flag for each node. */
static bool failed_target_reads(const Execution *execution, const char *folder, bool *feeds)
{
    const Graph *graph = execution->graph;
    for (size_t i = 0; i < graph->target_count; i++)
        feeds[graph->targets[i]->index] = error_failed(&execution->job->outcomes[i]);
    for (size_t i = graph->node_count; i-- > 0;) {
        const Node *node = graph->nodes[i];
        if (!feeds[i])
            continue;
        if (node->kind == NODE_LOAD && load_reads(node->plan->load, folder))
            return true;
        for (size_t k = 0; k < node->input_count; k++)
            feeds[node->inputs[k].node->index] = true;
        for (size_t k = 0; k < node->scalar_count; k++)
            feeds[node->scalars[k]->index] = true;
    }
    return false;
}

/* A failed STORE can be run again only while its input is there. */
static bool may_replace(const Operator *op, Error *err)
{
    const Execution *execution = op->execution;
    bool *feeds = calloc(execution->graph->node_count, sizeof *feeds);
    if (!feeds)
        return error_no_memory(err);
    bool needed = failed_target_reads(execution, commit_replaces(op->commit), feeds);
    free(feeds);
    return !needed ||
           error_run(err, "output \"%s\" is not replaced, as a STORE that reads it failed",
                     op->node->plan->store->location);
}

static bool prepare(Operator *op, Error *err)
{
    return commit_prepare(op->commit, err);
}

static bool commit_if_new(Operator *op, Error *err)
{
    return commit_replaces(op->commit) || commit_publish(op->commit, err);
}

static bool replaces_an_input(const Operator *op)
{
    const Graph *graph = op->execution->graph;
    for (size_t i = 0; commit_replaces(op->commit) && i < graph->node_count; i++) {
        const Node *node = graph->nodes[i];
        if (node->kind == NODE_LOAD && load_reads_store(node->plan->load, op->node->plan->store))
            return true;
    }
    return false;
}

static bool replace(Operator *op, Error *err)
{
    return may_replace(op, err) && commit_publish(op->commit, err);
}

static bool commit_if_replacing_no_input(Operator *op, Error *err)
{
    return !commit_replaces(op->commit) || replaces_an_input(op) || replace(op, err);
}

static bool commit_if_replacing_an_input(Operator *op, Error *err)
{
    return !replaces_an_input(op) || replace(op, err);
}

static void for_each_pending(const Execution *execution, bool (*step)(Operator *op, Error *err))
{
    for (size_t i = 0; i < execution->operator_count; i++) {
        Operator *op = execution->operators[i];
        if (is_pending(op) && !step(op, op->outcome))
            error_locate(op->outcome, op->node->plan->store->where);
    }
}

static void withhold_if_unchecked(const Execution *execution)
{
    Error veto = { 0 };
    interrupt_check(&veto);
    for (size_t i = 0; i < execution->operator_count && !error_failed(&veto); i++) {
        const Operator *op = execution->operators[i];
        if (op->node->kind == NODE_ASSERT && op->outcome)
            veto = *op->outcome;
    }
    for (size_t i = 0; i < execution->operator_count; i++) {
        if (is_pending(execution->operators[i]))
            *execution->operators[i]->outcome = veto;
    }
}

void commit_outputs(Execution *execution)
{
    for_each_pending(execution, prepare);
    withhold_if_unchecked(execution);
    for_each_pending(execution, commit_if_new);
    for_each_pending(execution, commit_if_replacing_no_input);
    for_each_pending(execution, commit_if_replacing_an_input);
    for (size_t i = 0; i < execution->operator_count; i++)
        operator_discard_output(execution->operators[i]);
}
