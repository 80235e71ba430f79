#include "sort/run.h"

#include "base/interrupt.h"
#include "base/pages.h"

#define WRITE_SIZE (256 * KIB) /* With 64 KiB, sort in 256 MiB took 1.05 times as long. */
#define RELEASE_SIZE (2 * MIB) /* 8 MiB was no faster. */

void run_free(Run *run, Workspace *workspace)
{
    if (run->memory) {
        pages_free(run->memory, run->room);
        budget_return(&workspace->resident, run->room);
    } else if (run->room) {
        spill_release(run->spill, run->offset + run->released, run->room - run->released);
    }
    *run = (Run){ 0 };
}

void run_release_before(Run *run, uint64_t offset)
{
    uint64_t end = offset / RELEASE_SIZE * RELEASE_SIZE;
    if (run->memory || end <= run->released)
        return;
    spill_release(run->spill, run->offset + run->released, end - run->released);
    run->released = end;
}

const char *run_view(const Run *run, uint64_t offset, size_t size, Buffer *window, Context *context)
{
    if (run->memory)
        return run->memory + offset;
    window->length = 0;
    char *room = buffer_reserve(window, size);
    if (!room) {
        error_no_memory(&context->error);
        return NULL;
    }
    return spill_read(run->spill, room, size, run->offset + offset, &context->error) ? room : NULL;
}

static void open_block(RunWriter *writer)
{
    static const uint32_t no_size = 0;
    writer->block = writer->staged.length;
    buffer_add(&writer->staged, &no_size, sizeof no_size);
}

bool run_begin(RunWriter *writer, uint64_t bytes, Context *context)
{
    *writer = (RunWriter){ .run.spill = context->spill, .context = context };
    Workspace *workspace = context->workspace;
    size_t content = settings_piece_size(workspace->settings, RUN_BLOCK - BLOCK_HEAD_SIZE);
    writer->block_size = BLOCK_HEAD_SIZE + content;
    uint64_t blocks = bytes / content + 2;
    uint64_t room = bytes + blocks * BLOCK_HEAD_SIZE + BUFFER_SLACK;
    if (budget_take(&workspace->resident, room)) {
        writer->run.memory = pages_alloc(room);
        if (!writer->run.memory) {
            budget_return(&workspace->resident, room);
            return error_no_memory(&context->error);
        }
        writer->staged = (Buffer){ .bytes = writer->run.memory, .capacity = room };
    } else if (!spill_allot(context->spill, room, &writer->run.offset, &context->error)) {
        return false;
    }
    writer->run.room = room;
    open_block(writer);
    return true;
}

static bool write_staged(RunWriter *writer)
{
    Context *context = writer->context;
    Buffer *staged = &writer->staged;
    if (staged->failed)
        return error_no_memory(&context->error);
    if (writer->run.memory)
        return true;
    uint64_t offset = writer->run.offset + writer->written;
    size_t size = staged->length;
    writer->written += size;
    context->spilled += size;
    staged->length = 0;
    return spill_write(writer->run.spill, staged->bytes, size, offset, &context->error);
}

bool run_next_block(RunWriter *writer)
{
    Buffer *staged = &writer->staged;
    if (staged->failed)
        return error_no_memory(&writer->context->error);
    size_t size = staged->length - writer->block - BLOCK_HEAD_SIZE;
    if (size == 0)
        return true;
    store32(staged->bytes + writer->block, (uint32_t)size);
    writer->run.largest_block = size_max(writer->run.largest_block, size);
    if (staged->length >= WRITE_SIZE && !write_staged(writer))
        return false;
    open_block(writer);
    return interrupt_check(&writer->context->error);
}

bool run_end(RunWriter *writer, Run *run)
{
    Context *context = writer->context;
    bool whole = !context_failed(context) && run_next_block(writer);
    writer->run.size = writer->written + writer->block;
    whole = whole && write_staged(writer);
    if (!writer->run.memory)
        buffer_free(&writer->staged);
    if (!whole)
        run_free(&writer->run, context->workspace);
    *run = writer->run;
    return whole;
}
