/* scan.c - files are taken in order, and each is cut into slices in one of three ways.
 * A source with read_split gives its own splits. A plain file of lines is cut into ranges of
 * bytes, and a slice is the lines that start in one. Claiming either waits for no read.
 * Anything else (a compressed file, a pipe, records that are not lines) can only be read from its
 * start, so there the claim itself reads one chunk.
 *
 * What a source keeps about a file is counted: the claim holds one reference and each slice
 * another. An empty closing slice takes over the claim's, and whoever drops the last ends the file.
 *
 * No slice knows its first line's number. Each leaves its count of lines behind, and the rare
 * thread that must name a line waits for the earlier slices and adds them up. */
#include "format/scan.h"

#include "format/codec/codec.h"
#include "format/decode.h"
#include "format/partitions.h"
#include "format/standalone.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>

/* Over 3.6 GB that were not cached, scan took 5.2 s with none, 4.5 s with 4 MiB and 4.0 s with 16.
 */
#define READ_AHEAD (16 * MIB)
#define UNKNOWN_SIZE (UINT64_C(1) << 50)
/* A share that starts further in does not number its lines. */
#define LONGEST_COUNTED (256 * MIB)

enum {
    PROBE_SIZE = 4 << 10,  /* Read at a time in search of a line's start. */
    COMPRESSION_RATIO = 5, /* Typical of logs and tables. */
};

typedef struct FileState {
    void *state; /* The source's. It lies in `arena`. */
    Arena arena;
    atomic_size_t references;
} FileState;

struct Scan {
    const LoadSpec *spec;
    ScanRequest request;
    const Settings *settings;
    InputFiles files;
    InputFile command_output; /* The one file, if load_reads_command. */
    uint64_t total_size;
    Standalone *shared;   /* The one instance of a source that is not parallel. */
    Standalone *measurer; /* The instance that runs `measure` and `begin_file`. */
    FileState *states;    /* One for each file, if the source has begin_file or end_file. */

    /* The claim's. */
    size_t next_file;
    SourceFile file; /* It is `next_file`, once file.listed is set. */
    ReadAhead ahead;
    RangeCursor cursor;
    uint64_t next_offset;
    Buffer splits; /* Its TrSplits. */
    size_t next_split;
    uint64_t passed_size; /* Of the files before it. */
    size_t first_slice;   /* Of it. */

    pthread_mutex_t lock; /* Guards `line_counts`. */
    Buffer line_counts;   /* A uint32_t for each slice that has been claimed. */
};

typedef enum SliceKind {
    SLICE_SPLIT,
    SLICE_RANGE,
    SLICE_CHUNK,
    SLICE_CLOSING,
} SliceKind;

struct ScanReader {
    Scan *scan;
    Context *context;
    Call call;
    Decoder *decoder;
    Chunk chunk;
    uint64_t lines_before_chunk; /* In this slice. */

    /* The claimed slice. */
    SliceKind kind;
    TrSplit split; /* Or the range. */
    RangeCursor cursor;
    size_t file_index;
    SourceFile file; /* While it is read. */
    size_t slice;
    size_t first_slice; /* Of its file. */
};

static bool find_files(Scan *scan, Error *err)
{
    const LoadSpec *spec = scan->spec;
    scan->command_output = (InputFile){ .path = spec->location, .name = spec->location };
    if (load_reads_command(spec))
        scan->files = (InputFiles){ .items = &scan->command_output, .count = 1 };
    else if (spec->share)
        scan->files = (InputFiles){ .items = spec->share->items, .count = spec->share->count };
    else
        scan->files = scan->request.files;
    for (size_t i = 0; i < scan->files.count; i++) {
        if (!partitions_check_file(spec, scan->request.schema, scan->request.whole_rows,
                                   &scan->files.items[i], err))
            return false;
    }
    return true;
}

Scan *scan_open(const LoadSpec *spec, ScanRequest request, const Settings *settings, Error *err)
{
    Scan *scan = malloc(sizeof *scan);
    if (!scan) {
        input_files_free(&request.files);
        error_no_memory(err);
        return NULL;
    }
    *scan = (Scan){ spec, request, settings, .lock = PTHREAD_MUTEX_INITIALIZER };
    scan->ahead = (ReadAhead){ .files = &scan->files, .settings = settings };
    const TrSource *source = &spec->source;
    bool opened = find_files(scan, err);
    if (opened && !(source->flags & TR_PARALLEL))
        opened = (scan->shared = standalone_source(source, spec->callee, settings, err)) != NULL;
    if (opened && (source->measure || source->begin_file))
        opened = (scan->measurer = standalone_source(source, spec->callee, settings, err)) != NULL;
    if (opened && (source->begin_file || source->end_file)) {
        scan->states = calloc(scan->files.count + 1, sizeof(FileState));
        opened = scan->states || error_no_memory(err);
    }
    if (!opened) {
        error_locate(err, spec->where);
        scan_close(scan);
        return NULL;
    }
    for (size_t i = 0; i < scan->files.count; i++)
        scan->total_size += scan->files.items[i].size;
    return scan;
}

void scan_set_predicates(Scan *scan, const TrPredicate *predicates)
{
    scan->request.predicates = predicates;
}

void scan_close(Scan *scan)
{
    if (!scan)
        return;
    source_file_close(&scan->file);
    read_ahead_stop(&scan->ahead);
    cursor_release(&scan->cursor);
    for (size_t i = 0; scan->states && i < scan->files.count; i++)
        arena_free(&scan->states[i].arena);
    free(scan->states);
    standalone_free(scan->shared, NULL);
    standalone_free(scan->measurer, NULL);
    input_files_free(&scan->files);
    buffer_free(&scan->splits);
    buffer_free(&scan->line_counts);
    free(scan);
}

/* False if it takes in a pipe, whose rows another scan would not get. */
static bool scan_is_repeatable(const Scan *scan)
{
    for (size_t i = 0; i < scan->files.count; i++) {
        if (!scan->files.items[i].regular)
            return false;
    }
    return true;
}

uint64_t scan_size(const Scan *scan)
{
    if (!scan_is_repeatable(scan))
        return UNKNOWN_SIZE;
    uint64_t size = 0;
    for (size_t i = 0; i < scan->files.count; i++) {
        const InputFile *file = &scan->files.items[i];
        size += file->size * (codec_for_path(file->path) ? COMPRESSION_RATIO : 1);
    }
    return size;
}

double scan_progress(const Scan *scan)
{
    uint64_t claimed = scan->passed_size + scan->next_offset + scan->file.stream.in.offset;
    if (scan->total_size == 0)
        return scan->next_file == scan->files.count;
    return (double)size_min(claimed, scan->total_size) / (double)scan->total_size;
}

ScanReader *scan_reader_new(Scan *scan, Context *context)
{
    ScanReader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        error_no_memory(&context->error);
        return NULL;
    }
    reader->scan = scan;
    reader->context = context;
    const LoadSpec *spec = scan->spec;
    Call *call = scan->shared ? &scan->shared->call : &reader->call;
    if (scan->shared ||
        call_start(call, spec->callee, spec->source.data, spec->source.open, context))
        reader->decoder = decoder_new(spec, scan->request, call, context);
    if (reader->decoder)
        return reader;
    scan_reader_free(reader);
    return NULL;
}

void scan_reader_free(ScanReader *reader)
{
    if (!reader)
        return;
    decoder_free(reader->decoder);
    call_finish(&reader->call, reader->scan->spec->source.close);
    chunk_free(&reader->chunk);
    cursor_release(&reader->cursor);
    free(reader);
}

/* ---- Claiming ---- */

static bool has_ranges(const LoadSpec *spec, const InputFile *file, const Settings *settings)
{
    return input_file_has_size(file) && !spec->source.measure && !codec_for_path(file->path) &&
           !load_record_end(spec, settings);
}

bool scan_can_split(const LoadSpec *spec, const InputFile *file, const Settings *settings)
{
    return !spec->source.end_file &&
           (spec->source.read_split ? input_file_has_size(file) : has_ranges(spec, file, settings));
}

static uint64_t range_end(const InputFile *file)
{
    return file->to ? file->to : file->size;
}

static bool read_ahead_in_file(Scan *scan, Error *err)
{
    const InputFile *file = scan->file.listed;
    if (!input_file_has_size(file) || !fs_split_size(file->path))
        return true;
    if (!source_file_open(&scan->file, err))
        return false;
    scan->cursor = (RangeCursor){ .ahead = &scan->ahead, .file = file };
    scan->file.raw.cursor = &scan->cursor;
    return true;
}

static bool begin_file(ScanReader *reader)
{
    Scan *scan = reader->scan;
    scan->file = source_file(scan->spec, &scan->files.items[scan->next_file], scan->settings);
    scan->file.measurer = scan->measurer ? &scan->measurer->call : NULL;
    if (load_reads_command(scan->spec))
        source_file_adopt(&scan->file, open_file_of(scan->request.pipe));
    else if (!scan->spec->source.read_split && !read_ahead_in_file(scan, &reader->context->error))
        return false;
    if (!scan->states)
        return true;
    FileState *file = &scan->states[scan->next_file];
    file->references = 1;
    bool begun = !scan->spec->source.begin_file ||
                 decoder_begin_file(reader->decoder, &scan->file, &file->arena, &scan->splits);
    file->state = scan->file.public.state;
    return begun;
}

static void leave_file(Scan *scan)
{
    source_file_close(&scan->file);
    cursor_release(&scan->cursor);
    scan->cursor.ahead = NULL;
    scan->passed_size += scan->files.items[scan->next_file++].size;
    scan->next_offset = scan->next_split = scan->splits.length = 0;
    scan->first_slice = scan->line_counts.length / sizeof(uint32_t);
}

/* A share of a file takes the splits that start in it, and the last share any beyond the end. */
static bool claim_split(ScanReader *reader, const InputFile *file)
{
    Scan *scan = reader->scan;
    while (scan->next_split < scan->splits.length / sizeof(TrSplit)) {
        reader->split = ((const TrSplit *)(void *)scan->splits.bytes)[scan->next_split++];
        uint64_t offset = reader->split.offset;
        scan->next_offset = size_min(offset + reader->split.length, file->size);
        if (offset >= file->from && (offset < range_end(file) || range_end(file) == file->size))
            return true;
    }
    return false;
}

/* False when the file has no more, and on failure. */
static bool claim_in_file(ScanReader *reader)
{
    Scan *scan = reader->scan;
    const InputFile *file = scan->file.listed;
    if (scan->spec->source.read_split) {
        reader->kind = SLICE_SPLIT;
        return claim_split(reader, file);
    }
    if (has_ranges(scan->spec, file, scan->settings)) {
        reader->kind = SLICE_RANGE;
        reader->split = (TrSplit){ .offset = file->from + scan->next_offset,
                                   .length = input_range_size(file, scan->settings) };
        scan->next_offset += reader->split.length;
        cursor_hand_over(&scan->cursor, reader->split.offset, &reader->cursor);
        return reader->split.offset < range_end(file);
    }
    reader->kind = SLICE_CHUNK;
    return source_file_next_chunk(&scan->file, &reader->chunk, reader->context);
}

static bool number_slice(ScanReader *reader)
{
    Scan *scan = reader->scan;
    pthread_mutex_lock(&scan->lock);
    reader->slice = scan->line_counts.length / sizeof(uint32_t);
    buffer_add(&scan->line_counts, &(uint32_t){ 0 }, sizeof(uint32_t));
    bool failed = scan->line_counts.failed;
    pthread_mutex_unlock(&scan->lock);
    reader->first_slice = scan->first_slice;
    return !failed || error_no_memory(&reader->context->error);
}

bool scan_claim(ScanReader *reader)
{
    Scan *scan = reader->scan;
    Error *err = &reader->context->error;
    while (scan->next_file < scan->files.count) {
        reader->file_index = scan->next_file;
        if ((scan->file.listed || begin_file(reader)) && claim_in_file(reader)) {
            if (scan->states)
                scan->states[scan->next_file].references++;
            return number_slice(reader);
        }
        reader->kind = SLICE_CLOSING;
        if (error_failed(err) || !source_file_check(&scan->file, err) ||
            (scan->states && !number_slice(reader))) {
            scan->next_file = scan->files.count;
            return error_locate(err, scan->spec->where);
        }
        leave_file(scan);
        if (scan->states)
            return true;
    }
    return false;
}

uint64_t scan_position(const ScanReader *reader)
{
    bool is_split = reader->kind == SLICE_SPLIT || reader->kind == SLICE_RANGE;
    return reader->scan->passed_size + (is_split ? reader->split.offset : 0);
}

/* ---- Reading ---- */

/* Moves `*offset` on to where a line starts or the file ends. It gives up somewhere past `limit`.
 */
static bool seek_line(InputStream in, uint64_t *offset, uint64_t limit, Error *err)
{
    if (*offset == 0)
        return true;
    while (*offset < in.end && *offset < limit) {
        char probe[PROBE_SIZE];
        in.offset = *offset - 1;
        ssize_t got = input_stream_read(&in, probe, sizeof probe, err);
        if (got < 0)
            return false;
        size_t length = lines_first_end(probe, (size_t)got);
        *offset += (length ? length : (size_t)got) - 1;
        if (length)
            break;
    }
    *offset = size_min(*offset, in.end);
    return true;
}

/* Adds the lines that come before a share's range. False if that would take too long. */
static bool count_skipped_lines(ScanReader *reader, uint64_t *lines)
{
    const InputFile *file = reader->file.listed;
    if (file->from == 0 || file->from > LONGEST_COUNTED)
        return file->from == 0;
    Error *err = &reader->context->error;
    uint64_t end = file->from;
    bool found = seek_line(reader->file.raw, &end, file->size, err);
    Chunker chunker = source_file_range(&reader->file, 0, end);
    Chunk chunk = { 0 };
    while (found && chunker_next(&chunker, &chunk, reader->context))
        *lines += lines_count_ends(chunk.bytes.bytes, chunk.bytes.length);
    chunk_free(&chunk);
    chunker_close(&chunker);
    return !error_failed(err);
}

/* 0 if the earlier slices will never be done. */
static uint64_t line_number(ScanReader *reader, size_t offset)
{
    if (reader->slice > reader->first_slice && !context_await_turn(reader->context))
        return 0;
    uint64_t line = 1 + reader->lines_before_chunk;
    if (!count_skipped_lines(reader, &line))
        return 0;
    Scan *scan = reader->scan;
    pthread_mutex_lock(&scan->lock);
    for (size_t slice = reader->first_slice; slice < reader->slice; slice++)
        line += load32(scan->line_counts.bytes + slice * sizeof(uint32_t));
    pthread_mutex_unlock(&scan->lock);
    return line + lines_count_ends(reader->chunk.bytes.bytes, offset);
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

static bool locate(void *self, const char *address, Origin *origin)
{
    ScanReader *reader = self;
    const Buffer *bytes = &reader->chunk.bytes;
    size_t start = (uintptr_t)address - (uintptr_t)bytes->bytes;
    if (start >= bytes->length || (reader->scan->spec->source.flags & TR_BINARY))
        return false;
    size_t end = start;
    while (start > 0 && !ends_line(bytes->bytes[start - 1]))
        start--;
    while (end < bytes->length && !ends_line(bytes->bytes[end]))
        end++;
    const LoadSpec *spec = reader->scan->spec;
    *origin = (Origin){ .file = reader->file.public.name,
                        .line = line_number(reader, start),
                        .text = bytes->bytes + start,
                        .length = end - start,
                        .source_flags = spec->source.flags,
                        .options = spec->callee.options,
                        .option_count = spec->callee.option_count };
    return true;
}

static bool read_chunk(ScanReader *reader, BatchSink sink)
{
    Context *context = reader->context;
    reader->lines_before_chunk = reader->decoder->lines;
    if (!load_reads_command(reader->scan->spec))
        context->locator = (WarningLocator){ locate, reader };
    context->block = reader->chunk.bytes.bytes;
    context->block_length = reader->chunk.bytes.length;
    bool going = decoder_read_block(reader->decoder, &reader->file, &reader->chunk, sink);
    context->block_length = 0;
    context->locator = (WarningLocator){ 0 };
    return going;
}

/* Slices are read side by side, which hides from the kernel that the file is read in order. */
static void fetch_ahead(const ScanReader *reader)
{
    uint64_t offset = reader->split.offset + READ_AHEAD;
    int fd = reader->file.raw.file.public.descriptor;
    if (fd >= 0 && offset < range_end(reader->file.listed))
        posix_fadvise(fd, (off_t)offset, (off_t)reader->split.length, POSIX_FADV_WILLNEED);
}

static bool lacks_first_width(void *file, const Batch *batch)
{
    (void)batch;
    return ((InputFile *)file)->first_width == 0;
}

/* For a share that starts further in. Bad data there is left to the task that owns it. */
static bool learn_first_width(ScanReader *reader)
{
    Context *context = reader->context;
    InputFile *file = reader->file.listed;
    Chunker chunker = source_file_range(&reader->file, 0, file->size);
    if (chunker_next(&chunker, &reader->chunk, context)) {
        Warnings own = context->warnings;
        context->warnings = (Warnings){ 0 };
        decoder_read_block(reader->decoder, &reader->file, &reader->chunk,
                           (BatchSink){ lacks_first_width, file });
        warnings_free(&context->warnings);
        context->warnings = own;
        if (file->first_width > 0)
            error_clear(&context->error);
    }
    chunker_close(&chunker);
    reader->decoder->lines = 0;
    return !context_failed(context);
}

static bool read_range(ScanReader *reader, BatchSink sink)
{
    const InputFile *file = reader->file.listed;
    Error *err = &reader->context->error;
    uint64_t start = reader->split.offset;
    uint64_t end = size_min(start + reader->split.length, range_end(file));
    if (!source_file_open(&reader->file, err))
        return false;
    reader->file.raw.cursor = &reader->cursor;
    fetch_ahead(reader);
    bool checks_widths = reader->decoder->widest != SIZE_MAX;
    if (checks_widths && start > 0 && start == file->from && !learn_first_width(reader))
        return false;
    if (!seek_line(reader->file.raw, &start, end, err))
        return false;
    if (start >= end)
        return true;
    if (!seek_line(reader->file.raw, &end, end + 2 * TR_LONGEST_RECORD, err))
        return false;
    Chunker chunker = source_file_range(&reader->file, start, end);
    bool going = true;
    while (going && chunker_next(&chunker, &reader->chunk, reader->context))
        going = read_chunk(reader, sink);
    chunker_close(&chunker);
    return going && !error_failed(err);
}

static bool read_slice(ScanReader *reader, BatchSink sink)
{
    switch (reader->kind) {
    case SLICE_SPLIT:
        return decoder_read_split(reader->decoder, &reader->file, &reader->split, sink);
    case SLICE_RANGE:
        return read_range(reader, sink);
    case SLICE_CHUNK:
        return read_chunk(reader, sink);
    case SLICE_CLOSING:
        break;
    }
    return true;
}

static bool drop_reference(ScanReader *reader, FileState *file)
{
    if (--file->references > 0)
        return true;
    bool ended =
        !reader->scan->spec->source.end_file || decoder_end_file(reader->decoder, &reader->file);
    arena_free(&file->arena);
    return ended;
}

bool scan_read(ScanReader *reader, BatchSink sink)
{
    Scan *scan = reader->scan;
    Error *err = &reader->context->error;
    if (scan->shared && !context_await_turn(reader->context))
        return false;
    FileState *state = scan->states ? &scan->states[reader->file_index] : NULL;
    reader->file = source_file(scan->spec, &scan->files.items[reader->file_index], scan->settings);
    reader->file.public.state = state ? state->state : NULL;
    reader->decoder->lines = 0;
    bool going = read_slice(reader, sink);
    pthread_mutex_lock(&scan->lock);
    store32(scan->line_counts.bytes + reader->slice * sizeof(uint32_t),
            (uint32_t)reader->decoder->lines);
    pthread_mutex_unlock(&scan->lock);
    going = going && (!state || drop_reference(reader, state));
    source_file_close(&reader->file);
    cursor_release(&reader->cursor);
    return error_failed(err) ? error_locate(err, scan->spec->where) : going;
}
