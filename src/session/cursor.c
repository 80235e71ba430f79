/* A job pushes its rows, whereas a client pulls them. So the job runs on a thread of its own, and
 * the two take turns: the job lends a batch and waits, until the client fetches again or closes.
 * No row is copied or queued, and between calls the job is always waiting or done. */
#include "base/interrupt.h"
#include "base/threads.h"
#include "function/call.h"
#include "session/api.h"

#include <semaphore.h>

struct TrCursor {
    TrSession *session;
    const Plan *target;
    Workspace workspace;
    Context context;
    Call call;

    pthread_t job;
    sem_t job_turn;
    sem_t client_turn;
    bool running; /* The thread has not been joined. */
    bool closing;
    TrBatch batch; /* It has no rows once the job is done. */
    Error outcome;
    TrStatus status;
};

static void await_turn(sem_t *turn)
{
    while (sem_wait(turn) != 0)
        continue; /* A signal handler ran. */
}

static bool lend_batch(void *self, const Batch *batch)
{
    TrCursor *cursor = self;
    if (cursor->closing || interrupt_signal())
        return false;
    cursor->batch = (TrBatch){ batch->rows, batch->width, batch->columns };
    sem_post(&cursor->client_turn);
    await_turn(&cursor->job_turn);
    return !cursor->closing;
}

static void *run_query(void *argument)
{
    TrCursor *cursor = argument;
    Session *state = &cursor->session->state;
    await_turn(&cursor->job_turn);
    /* To the job, an interrupt that only lend_batch saw looks like a LIMIT. */
    if (!cursor->closing &&
        run_job(state, &state->settings, &cursor->target, 1, NULL, &cursor->outcome))
        interrupt_check(&cursor->outcome);
    cursor->batch.rows = 0;
    sem_post(&cursor->client_turn);
    return NULL;
}

static void cursor_free(TrCursor *cursor)
{
    cursor->session->cursor = NULL;
    call_finish(&cursor->call, NULL);
    context_close(&cursor->context);
    workspace_close(&cursor->workspace);
    sem_destroy(&cursor->job_turn);
    sem_destroy(&cursor->client_turn);
    free(cursor);
}

static bool cursor_open(TrSession *session, const char *alias, Error *err)
{
    Planner *planner = session->scope.planner;
    const Plan *relation = planner_relation(planner, alias, NOWHERE, err);
    TrCursor *cursor = relation ? calloc(1, sizeof *cursor) : NULL;
    if (!cursor)
        return error_no_memory(err);
    cursor->session = session;
    sem_init(&cursor->job_turn, 0, 0);
    sem_init(&cursor->client_turn, 0, 0);
    workspace_open(&cursor->workspace, &session->state.settings);
    context_open(&cursor->context, &cursor->workspace);
    call_start(&cursor->call, (Callee){ .name = "fetch" }, NULL, NULL, &cursor->context);
    cursor->target =
        planner_collect(planner, relation, -1, (BatchSink){ lend_batch, cursor }, NOWHERE, err);
    cursor->running = cursor->target && thread_start(&cursor->job, run_query, cursor);
    if (!cursor->running) {
        cursor_free(cursor);
        return error_run(err, "cannot start a thread for the query");
    }
    session->cursor = cursor;
    return true;
}

TrStatus tr_query(TrSession *session, const char *alias, TrCursor **cursor)
{
    bool opened = api_begin(session) && cursor_open(session, alias, &session->err);
    *cursor = opened ? session->cursor : NULL;
    return api_end(session);
}

const TrField *tr_cursor_schema(const TrCursor *cursor)
{
    return &cursor->target->schema;
}

TrCall *tr_cursor_call(TrCursor *cursor)
{
    return &cursor->call.public;
}

const TrBatch *tr_fetch(TrCursor *cursor)
{
    TrSession *session = cursor->session;
    Context *context = &cursor->context;
    if (!cursor->running)
        return NULL;
    cursor->closing |= context_failed(context);
    arena_rewind(&context->arena, (ArenaMark){ 0 });
    sem_post(&cursor->job_turn);
    await_turn(&cursor->client_turn);
    if (cursor->batch.rows > 0)
        return &cursor->batch;

    pthread_join(cursor->job, NULL);
    cursor->running = false;
    api_enter(session);
    session->err = context_failed(context) ? context->error : cursor->outcome;
    warnings_merge(&session->state.warnings, &context->warnings, &session->err);
    api_conclude(session);
    cursor->status = api_end(session);
    return NULL;
}

TrStatus tr_cursor_close(TrCursor *cursor)
{
    if (!cursor)
        return TR_OK;
    cursor->closing = true;
    tr_fetch(cursor);
    TrStatus status = cursor->status;
    cursor_free(cursor);
    return status;
}
