#include "format/source_file.h"

#include "format/codec/codec.h"
#include "format/formats.h"
#include "format/own_files.h"
#include "format/text/lines.h"

#include <unistd.h>

/* A visit to a pipe ends here, to keep within the promise on memory. */
#define MOST_HELD (16 * MIB)

/* ---- Opening ---- */

void source_file_adopt(SourceFile *file, OpenFile opened)
{
    const InputFile *listed = file->listed;
    file->raw = (InputStream){ .file = opened,
                               .name = listed->name,
                               .bounded = input_file_has_size(listed),
                               .end = listed->size };
    file->is_open = true;
}

bool source_file_open(SourceFile *file, Error *err)
{
    if (file->is_open)
        return true;
    OpenFile opened;
    if (input_file_open(file->listed, &opened, err))
        source_file_adopt(file, opened);
    return file->is_open;
}

bool source_file_check(SourceFile *file, Error *err)
{
    return !file->is_open || input_file_check(file->listed, &file->raw.file, err);
}

static size_t held_count(const SourceFile *file)
{
    return file->held.length / sizeof(Chunk);
}

static Chunk *held_chunk(const SourceFile *file, size_t index)
{
    return (Chunk *)(void *)file->held.bytes + index;
}

void source_file_close(SourceFile *file)
{
    chunker_close(&file->stream);
    while (file->taken < held_count(file))
        chunk_free(held_chunk(file, file->taken++));
    buffer_free(&file->held);
    fs_close(&file->raw.file);
    *file = (SourceFile){ 0 };
}

/* ---- Reading ---- */

Chunker source_file_range(const SourceFile *file, uint64_t start, uint64_t end)
{
    Chunker chunker = { file->raw,
                        file->listed,
                        &file->spec->source,
                        file->measurer,
                        .at_start = start == 0,
                        .record_end = load_record_end(file->spec, file->settings) };
    chunker.in.offset = start;
    chunker.in.end = end;
    return chunker;
}

static bool start_stream(SourceFile *file, Chunker *chunker, Error *err)
{
    if (!source_file_open(file, err))
        return false;
    *chunker = source_file_range(file, 0, file->listed->size);
    const Codec *codec = load_reads_command(file->spec) ? NULL : codec_for_path(file->listed->path);
    return !codec || input_stream_decompress(&chunker->in, codec, file->settings, err);
}

static bool read_stream(SourceFile *file, Chunk *chunk, Context *context)
{
    return (file->stream.file || start_stream(file, &file->stream, &context->error)) &&
           chunker_next(&file->stream, chunk, context);
}

bool source_file_next_chunk(SourceFile *file, Chunk *chunk, Context *context)
{
    if (file->taken == held_count(file))
        return read_stream(file, chunk, context);
    chunk_free(chunk);
    *chunk = *held_chunk(file, file->taken++);
    return true;
}

static bool read_at(TrCall *call, const TrInputFile *public, void *bytes, size_t length,
                    uint64_t offset)
{
    SourceFile *file = (SourceFile *)public;
    Error *err = &call_context(call)->error;
    if (!file->listed->regular)
        tr_fail(call, "it cannot read a pipe such as \"%s\"; save it to a file", public->name);
    else if (offset > public->size || length > public->size - offset)
        tr_fail(call, "\"%s\" is cut off or corrupt: it points past its own end", public->name);
    if (error_failed(err) || !source_file_open(file, err))
        return false;
    InputStream in = source_file_range(file, offset, offset + length).in;
    return input_stream_read(&in, bytes, length, err) >= 0;
}

/* False once the visitor has seen enough. */
static bool visit_chunk(const Chunk *chunk, TrVisit *visit, void *self)
{
    for (size_t at = 0, record = 0; at < chunk->bytes.length;) {
        const char *start = chunk->bytes.bytes + at;
        size_t length;
        if (chunk->lengths.length > 0) {
            at += length = chunk_record_length(chunk, record++);
            length -= chunk->end_length;
        } else {
            length = lines_first_end(start, chunk->bytes.length - at);
            at += length = length ? length : chunk->bytes.length - at;
            while (length > 0 && (start[length - 1] == '\n' || start[length - 1] == '\r'))
                length--;
        }
        if (!visit(self, value_bytes(TR_BYTEARRAY, start, length)))
            return false;
    }
    return true;
}

/* Reads the file by itself, and leaves its stream where it is. */
static void visit_file(SourceFile *file, TrVisit *visit, void *self, Context *context)
{
    Chunker chunker = { 0 };
    Chunk chunk = { 0 };
    bool going = start_stream(file, &chunker, &context->error);
    while (going)
        going = chunker_next(&chunker, &chunk, context) && visit_chunk(&chunk, visit, self);
    chunk_free(&chunk);
    chunker_close(&chunker);
}

static bool hold_next_chunk(SourceFile *file, Context *context)
{
    Chunk chunk = { 0 };
    if (read_stream(file, &chunk, context)) {
        buffer_add(&file->held, &chunk, sizeof chunk);
        if (!file->held.failed)
            return true;
        error_no_memory(&context->error);
    }
    chunk_free(&chunk);
    return false;
}

static void visit_pipe(SourceFile *file, TrVisit *visit, void *self, Context *context)
{
    for (size_t i = 0, size = 0; size < MOST_HELD; i++) {
        if ((i == held_count(file) && !hold_next_chunk(file, context)) ||
            !visit_chunk(held_chunk(file, i), visit, self))
            return;
        size += held_chunk(file, i)->bytes.length;
    }
}

static bool visit_records(TrCall *call, const TrInputFile *public, TrVisit *visit, void *self)
{
    SourceFile *file = (SourceFile *)public;
    Context *context = call_context(call);
    if (!file->measurer)
        tr_fail(call, "it called tr_visit_records outside schema and begin_file");
    else
        (input_file_has_size(file->listed) ? visit_file : visit_pipe)(file, visit, self, context);
    return !context_failed(context);
}

SourceFile source_file(const LoadSpec *spec, InputFile *listed, const Settings *settings)
{
    return (SourceFile){
        .public = { listed->path, listed->name, listed->size, NULL, read_at, visit_records },
        .listed = listed,
        .spec = spec,
        .settings = settings,
    };
}

/* ---- The listing ---- */

/* A path that does not exist yet is left out, as an earlier STORE may be about to write it. */
static bool list_existing(void *self)
{
    SourceListing *listing = self;
    const Paths *paths = &listing->spec->paths;
    InputFiles *files = &listing->files;
    Error *err = &listing->call->context->error;
    if (listing->spec->source.flags & TR_OWN_FILES)
        return own_files_list(listing->spec, files, err);
    bool ends_only = listing->public.partitions && !listing->public.every_partition;
    FileChoice choice = { .kind = ends_only ? FILES_OF_FIRST_PARTITION | FILES_OF_LAST_PARTITION
                                            : FILES_ALL };
    for (size_t i = 0; i < paths->count; i++) {
        Paths one = { paths->folder, paths->items + i, 1 };
        if (paths_first(&one, &listing->scratch, err) && !paths_list(&one, choice, files, err))
            return false;
    }
    size_t listed = files->count;
    files->count = 0;
    for (size_t i = 0; i < listed; i++) {
        if (files->items[i].regular)
            memmove(&files->items[files->count++], &files->items[i], sizeof(InputFile));
    }
    return !error_failed(err);
}

static size_t count_files(TrListing *public)
{
    SourceListing *listing = (SourceListing *)public;
    Error *err = &listing->call->context->error;
    listing->scratch.plain = &listing->call->own;
    if (!listing->is_listed)
        guarded_run(&listing->scratch, list_existing, listing, err);
    listing->is_listed = true;
    return error_failed(err) ? 0 : listing->files.count;
}

static const TrInputFile *file_at(TrListing *public, size_t index)
{
    SourceListing *listing = (SourceListing *)public;
    source_file_close(&listing->file);
    if (index >= count_files(public))
        return NULL;
    listing->file = source_file(listing->spec, &listing->files.items[index],
                                listing->call->context->workspace->settings);
    listing->file.measurer = listing->call;
    return &listing->file.public;
}

static const Field *stored_schema(TrListing *public)
{
    TrCall *call = &((SourceListing *)public)->call->public;
    return public->first ? pig_schema_read(call, public->first) : NULL;
}

SourceListing source_listing(const LoadSpec *spec, const char *first, Call *call)
{
    return (SourceListing){ { first, count_files, file_at, stored_schema,
                              .partitions = spec->source.flags & TR_PARTITIONS,
                              .every_partition = property_is(call->context->workspace->settings,
                                                             TR_EVERY_PARTITION, "true") },
                            spec,
                            .call = call };
}

void source_listing_free(SourceListing *listing)
{
    source_file_close(&listing->file);
    input_files_free(&listing->files);
}
