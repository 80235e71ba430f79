/* The sources that start a plan: the files of a LOAD, and rows that are given. */
#include "exec/sorting.h"
#include "storage/scan.h"
#include "value/bag.h"

/* ---- LOAD. The operator's state is a Scan, and a task's a ScanReader. ---- */

static bool open_load(Operator *op, Context *context)
{
    const Plan *plan = op->node->plan;
    Scan *scan = scan_open(plan->load, &plan->schema, op->node->live, context->workspace->settings,
                           &context->error);
    *(Scan **)op->state = scan;
    op->size = scan ? (double)scan_size(scan) : 0;
    return scan != NULL;
}

static void close_load(Operator *op)
{
    scan_close(*(Scan **)op->state);
}

static bool start_reading(Task *task)
{
    ScanReader **reader = task->state;
    *reader = scan_reader_new(*(Scan **)task->op->state, task->context);
    return *reader != NULL;
}

static bool claim_file_slice(Task *task)
{
    return scan_claim(*(ScanReader **)task->state);
}

static bool read_file_slice(Task *task)
{
    return scan_read(*(ScanReader **)task->state, task_sink(task));
}

static void stop_reading(Task *task)
{
    scan_reader_free(*(ScanReader **)task->state);
}

static double load_progress(const Operator *op)
{
    return scan_progress(*(Scan **)op->state);
}

static const Role file_source = {
    .state_size = sizeof(ScanReader *),
    .verb = "loading",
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
};

/* ---- Given rows, as one slice. The operator's state says whether it has been claimed. ---- */

static bool start_rows(Task *task)
{
    return row_block_open(task->state, task->op->node->width, NULL, task->context);
}

static bool claim_rows(Task *task)
{
    bool *claimed = task->op->state;
    bool was_free = !*claimed;
    *claimed = true;
    return was_free;
}

static bool produce_rows(Task *task)
{
    RowBlock *block = task->state;
    const Plan *plan = task->op->node->plan;
    BagReader reader = bag_read(plan->rows);
    for (const Value *tuple; (tuple = tr_bag_next(&reader));) {
        for (size_t i = 0; i < block->width; i++) {
            block->cells[i * block->capacity + block->rows] =
                schema_is_known(&plan->schema) ? tr_field(*tuple, i) : *tuple;
        }
        if (++block->rows == block->capacity && !row_block_emit(block, task))
            return false;
    }
    return row_block_emit(block, task);
}

static void stop_rows(Task *task)
{
    row_block_close(task->state);
}

static const Role given_source = {
    .state_size = sizeof(RowBlock),
    .verb = "reading",
    .start = start_rows,
    .claim = claim_rows,
    .produce = produce_rows,
    .stop = stop_rows,
};

const OperatorType rows_operator = { .state_size = sizeof(bool), .source = &given_source };
