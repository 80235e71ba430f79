#include "runtime/context.h"

#include "value/bag.h"
#include "value/number/overflow.h"
#include "value/time/datetime.h"

/* The share of the budget for data at rest. docs/architecture.md has the whole division. */
#define RESIDENT_SHARE 0.2

void workspace_open(Workspace *workspace, const Settings *settings)
{
    *workspace = (Workspace){
        .settings = settings,
        .wraps = property_is(settings, WRAP_PROPERTY, "true"),
        .started_millis = datetime_clock_millis(),
        .resident.limit =
            settings->stress ? 0 : (size_t)(RESIDENT_SHARE * (double)settings->memory),
        .thread_memory = settings->memory / 8,
    };
    for (size_t i = 0; i < SPILL_FILES; i++)
        spill_open(&workspace->spills[i], settings->temp_dir);
}

void workspace_close(Workspace *workspace)
{
    bags_free_pinned(workspace);
    for (size_t i = 0; i < SPILL_FILES; i++)
        spill_close(&workspace->spills[i]);
}

void context_open(Context *context, Workspace *workspace)
{
    context_open_for_thread(context, workspace, 0);
}

void context_open_for_thread(Context *context, Workspace *workspace, size_t thread)
{
    *context =
        (Context){ .workspace = workspace, .spill = &workspace->spills[thread % SPILL_FILES] };
}

void context_close(Context *context)
{
    arena_free(&context->arena);
    buffer_free(&context->scratch);
    warnings_free(&context->warnings);
}

Value context_copy_bytes(Context *context, Type type, const void *bytes, size_t length)
{
    if (length > LONGEST_TEXT) {
        error_run(&context->error, "a text is longer than the limit of %zu MiB",
                  LONGEST_TEXT / MIB);
        return tr_null();
    }
    char *copy = context_alloc(context, length);
    if (!copy)
        return tr_null();
    bytes_copy(copy, bytes, length);
    return value_bytes(type, copy, length);
}

Value context_take_scratch(Context *context, Type type)
{
    Buffer *scratch = &context->scratch;
    size_t length = scratch->length;
    scratch->length = 0;
    if (!scratch->failed)
        return context_copy_bytes(context, type, scratch->bytes, length);
    error_no_memory(&context->error);
    return tr_null();
}
