#include "format/chunk.h"

#include "format/codec/foreign.h"
#include "format/text/lines.h"

/* Small enough to stay in the processor's cache between the read and the parse; 65 and
 * 129 KiB were no faster. The extra lets four
 * reads take a slice along with the line that hangs over its end. */
#define CHUNK_SIZE (257 * KIB)

static bool handle_mark(const Chunker *chunker, Buffer *bytes, Error *err)
{
    if (!foreign_refuse(&chunker->in, bytes, err))
        return false;
    if (bytes->length >= 3 && memcmp(bytes->bytes, "\xEF\xBB\xBF", 3) == 0) {
        bytes->length -= 3;
        memmove(bytes->bytes, bytes->bytes + 3, bytes->length);
    }
    return true;
}

static const char *encoding_of(const Chunker *chunker)
{
    const TrSource *source = chunker->source;
    return source->measure && source->encoding ? source->encoding(&chunker->call->public) : NULL;
}

/* Moves the whole characters of `encoded` to `bytes`, in UTF-8. */
static bool convert(Chunker *chunker, const char *encoding, Buffer *bytes, Error *err)
{
    if (!chunker->converter) {
        iconv_t opened = iconv_open("UTF-8", encoding);
        if ((intptr_t)opened == -1)
            return error_run(err, "iconv has no encoding \"%s\"", encoding);
        chunker->converter = opened;
    }
    char *in = chunker->encoded.bytes;
    size_t left = chunker->encoded.length;
    for (int fault = E2BIG; left > 0 && fault == E2BIG;) {
        size_t room = left + KIB;
        char *out = buffer_reserve(bytes, room);
        if (!out)
            return error_no_memory(err);
        fault = iconv(chunker->converter, &in, &left, &out, &room) == (size_t)-1 ? errno : 0;
        bytes->length = (size_t)(out - bytes->bytes);
        if (fault == EILSEQ || (fault == EINVAL && chunker->ended))
            return error_run(err, "\"%s\" holds bytes that are not %s", chunker->file->name,
                             encoding);
    }
    memmove(chunker->encoded.bytes, in, chunker->encoded.length = left);
    return true;
}

/* Doubling keeps the cost of a long record linear. */
static bool read_more(Chunker *chunker, Buffer *bytes, Error *err)
{
    bool has_lines = !chunker->source->measure && !chunker->record_end;
    if (bytes->length > TR_LONGEST_RECORD)
        return error_run(err, "\"%s\" has a %s longer than the limit of %zu MiB",
                         chunker->file->name, has_lines ? "line" : "record",
                         TR_LONGEST_RECORD / MIB);
    size_t wanted = size_max(CHUNK_SIZE, bytes->length / (has_lines ? 8 : 2));
    const char *encoding = encoding_of(chunker);
    Buffer *read = encoding ? &chunker->encoded : bytes;
    char *room = buffer_reserve(read, wanted + 4 * KIB);
    if (!room)
        return error_no_memory(err);
    ssize_t got = input_stream_read(&chunker->in, room, wanted, err);
    if (got < 0)
        return false;
    read->length += (size_t)got;
    chunker->ended = (size_t)got < wanted;
    if (encoding && !convert(chunker, encoding, bytes, err))
        return false;
    bool marked = chunker->at_start && !(chunker->source->flags & TR_BINARY);
    chunker->at_start = false;
    return !marked || handle_mark(chunker, bytes, err);
}

static size_t whole_lines(const Chunker *chunker, Buffer *bytes)
{
    if (!chunker->ended)
        return lines_last_end(bytes->bytes, bytes->length);
    if (bytes->length > 0 && bytes->bytes[bytes->length - 1] != '\n')
        buffer_add_byte(bytes, '\n');
    return bytes->length;
}

/* As the last line is, the last record is given its end if it has none. */
static size_t whole_delimited(const Chunker *chunker, Chunk *chunk)
{
    Buffer *bytes = &chunk->bytes;
    size_t at = 0;
    while (at < bytes->length) {
        const char *end =
            memmem(bytes->bytes + at, bytes->length - at, chunker->record_end, chunk->end_length);
        if (!end && !chunker->ended)
            break;
        size_t next = end ? (size_t)(end - bytes->bytes) : bytes->length;
        if (!end)
            buffer_add(bytes, chunker->record_end, chunk->end_length);
        next += chunk->end_length;
        buffer_add(&chunk->lengths, &(uint32_t){ (uint32_t)(next - at) }, sizeof(uint32_t));
        at = next;
    }
    return at;
}

static size_t whole_records(const Chunker *chunker, Chunk *chunk, Context *context)
{
    TrCall *call = &chunker->call->public;
    chunker->call->context = context;
    ArenaMark mark = arena_mark(&context->arena);
    const Call *outer = call_enter(chunker->call);
    size_t at = 0;
    while (at < chunk->bytes.length && !context_failed(context)) {
        size_t left = chunk->bytes.length - at;
        size_t length = chunker->source->measure(call, chunk->bytes.bytes + at, left);
        if (length == 0 || length > left) {
            if (!chunker->ended)
                break;
            length = left;
        }
        buffer_add(&chunk->lengths, &(uint32_t){ (uint32_t)length }, sizeof(uint32_t));
        at += length;
    }
    call_leave(outer);
    arena_rewind(&context->arena, mark);
    return at;
}

bool chunker_next(Chunker *chunker, Chunk *chunk, Context *context)
{
    Buffer *bytes = &chunk->bytes;
    chunk->file = chunker->file;
    chunk->starts_file = chunker->at_start;
    chunk->end_length = chunker->record_end ? strlen(chunker->record_end) : 0;
    chunk->lengths.length = bytes->length = 0;
    buffer_add(bytes, chunker->carried.bytes, chunker->carried.length);
    size_t whole = 0;
    while (whole == 0 && !chunker->ended) {
        if (context_failed(context) || !read_more(chunker, bytes, &context->error))
            return false;
        whole = chunker->source->measure ? whole_records(chunker, chunk, context)
                : chunker->record_end    ? whole_delimited(chunker, chunk)
                                         : whole_lines(chunker, bytes);
    }
    if (bytes->failed || chunk->lengths.failed)
        return error_no_memory(&context->error);
    chunk->ends_file = chunker->ended;
    chunker->carried.length = 0;
    if (whole < bytes->length)
        buffer_add(&chunker->carried, bytes->bytes + whole, bytes->length - whole);
    bytes->length = whole;
    if (chunker->carried.failed)
        return error_no_memory(&context->error);
    return whole > 0 && !context_failed(context);
}

void chunker_close(Chunker *chunker)
{
    input_stream_close(&chunker->in);
    buffer_free(&chunker->carried);
    buffer_free(&chunker->encoded);
    if (chunker->converter)
        iconv_close(chunker->converter);
    chunker->converter = NULL;
}

void chunk_free(Chunk *chunk)
{
    buffer_free(&chunk->bytes);
    buffer_free(&chunk->lengths);
}
