#include "format/survey.h"

/* A pipe's preview ends here, to keep within the promise on memory. */
#define MOST_HELD (16 * MIB)

typedef struct Preview {
    TrInput input; /* First, so that the loader's TrInput is its Preview. */
    Survey *survey;
    Chunker *chunker;
    Context *context;
    bool is_pipe;
} Preview;

static size_t held_count(const Survey *survey)
{
    return survey->held.length / sizeof(Chunk);
}

static Chunk *held_chunk(const Survey *survey, size_t index)
{
    return (Chunk *)(void *)survey->held.bytes + index;
}

/* Both are false once the visitor has seen enough. */
static bool visit_records(const Chunk *chunk, TrVisit *visit, void *self)
{
    const char *record = chunk->bytes.bytes;
    for (size_t at = 0; at < chunk->lengths.length; at += sizeof(uint32_t)) {
        size_t length = load32(chunk->lengths.bytes + at);
        if (!visit(self, value_bytes(TR_BYTEARRAY, record, length - chunk->end_length)))
            return false;
        record += length;
    }
    return true;
}

static bool visit_lines(const Chunk *chunk, TrVisit *visit, void *self)
{
    if (chunk->lengths.length > 0)
        return visit_records(chunk, visit, self);
    for (size_t at = 0; at < chunk->bytes.length;) {
        const char *line = chunk->bytes.bytes + at;
        size_t length = lines_first_end(line, chunk->bytes.length - at);
        length = length ? length : chunk->bytes.length - at;
        at += length;
        while (length > 0 && (line[length - 1] == '\n' || line[length - 1] == '\r'))
            length--;
        if (!visit(self, value_bytes(TR_BYTEARRAY, line, length)))
            return false;
    }
    return true;
}

/* Reads the file by itself, and leaves the scan's chunker where it is. */
static void preview_file(const Preview *preview, TrVisit *visit, void *self)
{
    const InputStream *source = &preview->chunker->in;
    Context *context = preview->context;
    Chunker chunker = {
        .in = { .fd = source->fd, .name = source->name, .bounded = true, .end = source->end },
        .file = preview->chunker->file,
        .loader = preview->chunker->loader,
        .record_end = preview->chunker->record_end,
        .at_start = true,
    };
    Chunk chunk = { 0 };
    bool going =
        !source->codec || input_stream_decompress(&chunker.in, source->codec,
                                                  context->workspace->settings, &context->error);
    while (going)
        going = chunker_next(&chunker, &chunk, context) && visit_lines(&chunk, visit, self);
    chunk_free(&chunk);
    chunker_close(&chunker);
}

static bool hold_next_chunk(const Preview *preview)
{
    Buffer *held = &preview->survey->held;
    Chunk chunk = { 0 };
    if (chunker_next(preview->chunker, &chunk, preview->context)) {
        buffer_add(held, &chunk, sizeof chunk);
        if (!held->failed)
            return true;
        error_no_memory(&preview->context->error);
    }
    chunk_free(&chunk);
    return false;
}

static void preview_pipe(const Preview *preview, TrVisit *visit, void *self)
{
    const Survey *survey = preview->survey;
    for (size_t i = 0, size = 0; size < MOST_HELD; i++) {
        if ((i == held_count(survey) && !hold_next_chunk(preview)) ||
            !visit_lines(held_chunk(survey, i), visit, self))
            return;
        size += held_chunk(survey, i)->bytes.length;
    }
}

static bool preview_lines(const TrInput *input, TrVisit *visit, void *self)
{
    const Preview *preview = (const Preview *)input;
    (preview->is_pipe ? preview_pipe : preview_file)(preview, visit, self);
    return !context_failed(preview->context);
}

static TrInput input_of(const Survey *survey, const Decoder *decoder)
{
    TrInput input = decoder->input;
    input.path = survey->file->path;
    input.name = survey->file->name;
    input.first = false;
    input.notes = survey->notes;
    input.put_back = NULL;
    return input;
}

bool survey_begin(Survey *survey, Decoder *decoder, Chunker *chunker)
{
    const TrSurvey *steps = decoder->spec->loader->data;
    Call *call = decoder->call;
    survey->file = chunker->file;
    survey->unfinished = 1;
    Preview preview = { input_of(survey, decoder), survey, chunker, decoder->context,
                        .is_pipe = !chunker->in.bounded };
    preview.input.preview = preview_lines;
    call->context = decoder->context;
    call->lasting = &survey->arena;
    const Call *outer = call_enter(call);
    survey->notes = steps->begin(&call->public, &preview.input);
    call_leave(outer);
    call->lasting = NULL;
    return !context_failed(decoder->context);
}

void survey_free(Survey *survey)
{
    while (survey_holds_chunks(survey))
        chunk_free(held_chunk(survey, survey->taken++));
    buffer_free(&survey->held);
    arena_free(&survey->arena);
}

bool survey_holds_chunks(const Survey *survey)
{
    return survey->taken < held_count(survey);
}

bool survey_take_chunk(Survey *survey, Chunk *chunk)
{
    if (!survey_holds_chunks(survey))
        return false;
    chunk_free(chunk);
    *chunk = *held_chunk(survey, survey->taken++);
    return true;
}

void survey_slice_claimed(Survey *survey, bool is_last)
{
    survey->all_claimed = is_last;
    if (!is_last)
        survey->unfinished++;
}

bool survey_slice_done(Survey *survey, Decoder *decoder)
{
    if (--survey->unfinished > 0)
        return true;
    const TrSurvey *steps = decoder->spec->loader->data;
    Context *context = decoder->context;
    TrInput input = input_of(survey, decoder);
    ArenaMark mark = arena_mark(&context->arena);
    decoder->call->context = context;
    const Call *outer = call_enter(decoder->call);
    if (steps->end)
        steps->end(&decoder->call->public, &input);
    call_leave(outer);
    arena_rewind(&context->arena, mark);
    arena_free(&survey->arena);
    return !context_failed(context);
}
