/* The sources that start a plan: the files of a LOAD, and rows that are given. */
#include "exec/key_filter.h"
#include "fs/braces.h"
#include "optimize/load_files.h"

/* ---- LOAD. The operator's state is a Scan, and a task's a LoadReader. ---- */

typedef struct LoadReader {
    ScanReader *reader;
    bool seeks_position; /* No row so far has had the node's `furthest` field. */
} LoadReader;

static bool open_load(Operator *op, Context *context)
{
    const Plan *plan = op->node->plan;
    Scan *scan = load_open_scan(op->node, context->workspace->settings, &context->error);
    *(Scan **)op->state = scan;
    const LoadSpec *spec = plan->load;
    return scan &&
           (spec->share || braces_check(&spec->paths, spec->where, &op->execution->arena, context));
}

double operator_input_size(const Operator *op)
{
    return (double)scan_size(*(Scan **)op->state);
}

static void close_load(Operator *op)
{
    scan_close(*(Scan **)op->state);
}

static bool add_key_ranges(Operator *op, Context *context)
{
    (void)context;
    if (op->node->key_range_count)
        scan_set_predicates(*(Scan **)op->state, key_filters_predicates(op));
    return true;
}

static bool start_reading(Task *task)
{
    LoadReader *reading = task->state;
    reading->reader = scan_reader_new(*(Scan **)task->op->state, task->context);
    reading->seeks_position = task->op->node->furthest != NULL;
    return reading->reader != NULL;
}

static bool claim_file_slice(Task *task)
{
    ScanReader *reader = ((LoadReader *)task->state)->reader;
    const Node *node = task->op->node;
    bool claimed = scan_claim(reader);
    if (claimed && node->pig_tasks)
        task->context->pig_task = node_first_pig_task(node) + scan_position(reader) / PIG_TASK_SIZE;
    return claimed;
}

static void suspect_position(Task *task, uint64_t lacking, bool cleared, Value sample)
{
    const Node *node = task->op->node;
    char text[80];
    snprintf(text, sizeof text, "$%zu, which no line of the input has, became null",
             node->furthest->index);
    context_suspect(task->context, node->furthest->where,
                    &(Cause){ .text = text, .code = HINT_NO_POSITION }, lacking,
                    (Evidence){ node_owner(node), .against = cleared }, sample);
    ((LoadReader *)task->state)->seeks_position = !cleared;
}

/* A blank line says nothing either way. */
static void seek_position(Task *task, const Batch *batch)
{
    uint64_t lacking = 0;
    Value sample = tr_null();
    for (const Value *row = batch->columns[0]; row < batch->columns[0] + batch->rows; row++) {
        if (row->length > task->op->node->furthest->index) {
            suspect_position(task, 0, true, tr_null());
            return;
        }
        Value last = tr_field(*row, size_max(row->length, 1) - 1);
        lacking += row->length > 1 || last.type != TR_NULL;
        sample = sample.type == TR_NULL ? last : sample;
    }
    suspect_position(task, lacking, false, sample);
}

static bool emit_read(void *self, const Batch *batch)
{
    Task *task = self;
    if (((LoadReader *)task->state)->seeks_position)
        seek_position(task, batch);
    return task_emit(task, batch);
}

static bool read_file_slice(Task *task)
{
    LoadReader *reading = task->state;
    bool going = scan_read(reading->reader, (BatchSink){ emit_read, task });
    /* The lines that a LIMIT leaves unread may have the position. */
    if (!going && reading->seeks_position)
        suspect_position(task, 0, true, tr_null());
    return going;
}

/* A cluster's task has seen only its share, so the submitter settles instead. */
static bool settle_position(Operator *op, Context *context)
{
    return op->node->plan->load->share || context_settle(context, node_owner(op->node));
}

static void stop_reading(Task *task)
{
    scan_reader_free(((LoadReader *)task->state)->reader);
}

static double load_progress(const Operator *op)
{
    return scan_progress(*(Scan **)op->state);
}

static const Role file_source = {
    .state_size = sizeof(LoadReader),
    .verb = "loading",
    .prepare = add_key_ranges,
    .start = start_reading,
    .claim = claim_file_slice,
    .produce = read_file_slice,
    .stop = stop_reading,
    .progress = load_progress,
};

const OperatorType load_operator = {
    .state_size = sizeof(Scan *),
    .open = open_load,
    .close = close_load,
    .source = &file_source,
    .source_done = settle_position,
};

/* ---- Given rows, as one slice. The operator's state says whether it has been claimed. ---- */

static bool claim_rows(Task *task)
{
    bool *claimed = task->op->state;
    bool was_free = !*claimed;
    *claimed = true;
    return was_free;
}

static bool produce_rows(Task *task)
{
    RowSupplier supplier = task->op->node->plan->supplier;
    return supplier.supply(supplier.self, task->context, task_sink(task));
}

static const Role given_source = { .verb = "reading",
                                   .claim = claim_rows,
                                   .produce = produce_rows };

const OperatorType rows_operator = { .state_size = sizeof(bool), .source = &given_source };
