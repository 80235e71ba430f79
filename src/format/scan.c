/* scan.c - there are two kinds of slice.
 * A plain file of lines is cut into ranges of SLICE_SIZE bytes, and a slice is the lines that start
 * in one. Claiming it reads nothing. Anything else (a compressed file, a pipe, records that are not
 * lines) can only be read from its start, so there the claim itself reads one chunk.
 *
 * No slice knows its first line's number. Each leaves its count of lines behind, and the rare
 * thread that must name a line waits for the earlier slices and adds them up. */
#include "format/scan.h"

#include "format/codec/codec.h"
#include "format/decode.h"
#include "format/standalone.h"
#include "format/survey.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define SLICE_SIZE MIB /* With 4 MiB, scan and join-group were no faster. */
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

struct Scan {
    const LoadSpec *spec;
    const Field *schema;
    const bool *live;
    const Settings *settings;
    InputFiles files;
    uint64_t total_size;
    const char *record_end;
    Standalone *shared;   /* The one instance of a loader that is not parallel. */
    Standalone *measurer; /* The instance that runs `measure`. */
    Survey *surveys;      /* One for each file, if the loader has TR_SURVEYS. */

    /* The claim's. */
    size_t next_file;
    uint64_t next_offset;
    uint64_t passed_size; /* Of the files before `next_file`. */
    size_t first_slice;   /* Of `next_file`. */
    Chunker chunker;      /* Open while chunker.file is set. */

    pthread_mutex_t lock; /* Guards `line_counts`. */
    Buffer line_counts;   /* A uint32_t for each slice that has been claimed. */
};

struct ScanReader {
    Scan *scan;
    Context *context;
    Call call;
    Decoder *decoder;
    Chunk chunk;
    uint64_t lines_before_chunk; /* In this slice. */

    /* The claimed slice. */
    InputFile *file;
    Survey *survey; /* Of its file, or NULL. */
    size_t slice;
    size_t first_slice; /* Of its file. */
    bool ranged;
    uint64_t offset;
};

Scan *scan_open(const LoadSpec *spec, const Field *schema, const bool *live,
                const Settings *settings, Error *err)
{
    Scan *scan = malloc(sizeof *scan);
    if (!scan) {
        error_no_memory(err);
        return NULL;
    }
    *scan = (Scan){ spec, schema, live, settings, .lock = PTHREAD_MUTEX_INITIALIZER };
    const TrLoader *loader = spec->loader;
    scan->record_end = loader_record_end(loader, settings);
    if (spec->share)
        scan->files = (InputFiles){ .items = spec->share->items, .count = spec->share->count };
    bool opened = spec->share || paths_list(&spec->paths, &scan->files, err);
    if (opened && !(loader->flags & TR_PARALLEL))
        opened = (scan->shared = standalone_loader(loader, spec->callee, settings, err)) != NULL;
    if (opened && loader->measure)
        opened = (scan->measurer = standalone_loader(loader, spec->callee, settings, err)) != NULL;
    if (opened && loader_surveys(loader)) {
        scan->surveys = calloc(scan->files.count + 1, sizeof(Survey));
        opened = scan->surveys || error_no_memory(err);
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

static void close_stream(Scan *scan)
{
    Chunker *chunker = &scan->chunker;
    chunker_close(chunker);
    if (chunker->file && !path_is_standard_stream(chunker->file->path))
        close(chunker->in.fd);
    *chunker = (Chunker){ 0 };
}

void scan_close(Scan *scan)
{
    if (!scan)
        return;
    close_stream(scan);
    standalone_free(scan->shared, NULL);
    standalone_free(scan->measurer, NULL);
    for (size_t i = 0; scan->surveys && i < scan->files.count; i++)
        survey_free(&scan->surveys[i]);
    free(scan->surveys);
    input_files_free(&scan->files);
    buffer_free(&scan->line_counts);
    free(scan);
}

bool scan_is_repeatable(const Scan *scan)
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
    uint64_t claimed = scan->passed_size + scan->next_offset + scan->chunker.in.offset;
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
        call_start(call, spec->callee, spec->loader->data, spec->loader->open, context))
        reader->decoder = decoder_new(spec, scan->schema, scan->live, call, context);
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
    call_finish(&reader->call, reader->scan->spec->loader->close);
    chunk_free(&reader->chunk);
    free(reader);
}

/* ---- Claiming ---- */

/* The files in /proc say that they are empty, so a size of 0 is not trusted. */
static bool has_size(const InputFile *file)
{
    return file->regular && file->size > 0;
}

static bool has_ranges(const LoadSpec *spec, const InputFile *file)
{
    return has_size(file) && !spec->loader->measure && !codec_for_path(file->path);
}

bool scan_can_split(const LoadSpec *spec, const InputFile *file)
{
    return has_ranges(spec, file) && !loader_surveys(spec->loader);
}

static uint64_t range_end(const InputFile *file)
{
    return file->to ? file->to : file->size;
}

static bool open_stream(Scan *scan, InputFile *file, Error *err)
{
    int fd = input_file_open(file, err);
    if (fd < 0)
        return false;
    scan->chunker = (Chunker){
        .in = { .fd = fd, .name = file->name, .bounded = has_size(file), .end = file->size },
        .file = file,
        .loader = scan->spec->loader,
        .record_end = scan->record_end,
        .call = scan->measurer ? &scan->measurer->call : NULL,
        .at_start = true,
    };
    const Codec *codec = codec_for_path(file->path);
    return !codec || input_stream_decompress(&scan->chunker.in, codec, scan->settings, err);
}

/* False when the file has no more, and on failure. */
static size_t slice_size(const Scan *scan)
{
    return settings_piece_size(scan->settings, SLICE_SIZE);
}

static bool claim_in_file(ScanReader *reader, InputFile *file)
{
    Scan *scan = reader->scan;
    reader->file = file;
    reader->ranged = !scan->record_end && has_ranges(scan->spec, file);
    if (reader->ranged) {
        reader->offset = file->from + scan->next_offset;
        scan->next_offset += slice_size(scan);
        return reader->offset < range_end(file);
    }
    return (scan->chunker.file || open_stream(scan, file, &reader->context->error)) &&
           chunker_next(&scan->chunker, &reader->chunk, reader->context);
}

/* A file whose end shows only after its last chunk gets an empty slice, to end the survey. */
static bool claim_in_surveyed_file(ScanReader *reader, InputFile *file)
{
    Scan *scan = reader->scan;
    Survey *survey = reader->survey = &scan->surveys[scan->next_file];
    if (survey->all_claimed)
        return false;
    if (!survey->file && !(open_stream(scan, file, &reader->context->error) &&
                           survey_begin(survey, reader->decoder, &scan->chunker)))
        return false;
    reader->file = file;
    reader->ranged = false;
    bool claimed = survey_take_chunk(survey, &reader->chunk) || claim_in_file(reader, file);
    if (context_failed(reader->context))
        return false;
    bool is_last = reader->ranged ? reader->offset + slice_size(scan) >= range_end(file)
                                  : scan->chunker.ended && !survey_holds_chunks(survey);
    survey_slice_claimed(survey, is_last || !claimed);
    return true;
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
    while (scan->next_file < scan->files.count) {
        InputFile *file = &scan->files.items[scan->next_file];
        if ((scan->surveys ? claim_in_surveyed_file : claim_in_file)(reader, file))
            return number_slice(reader);
        if (scan->chunker.file && !context_failed(reader->context))
            input_file_check(file, scan->chunker.in.fd, &reader->context->error);
        close_stream(scan);
        if (context_failed(reader->context)) {
            scan->next_file = scan->files.count;
            return error_locate(&reader->context->error, scan->spec->where);
        }
        scan->next_file++;
        scan->next_offset = 0;
        scan->passed_size += file->size;
        scan->first_slice = scan->line_counts.length / sizeof(uint32_t);
    }
    return false;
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
    InputFile *file = reader->file;
    if (file->from == 0 || file->from > LONGEST_COUNTED)
        return file->from == 0;
    Error *err = &reader->context->error;
    InputStream in = {
        .fd = input_file_open(file, err), .name = file->name, .bounded = true, .end = file->size
    };
    if (in.fd < 0)
        return false;
    uint64_t end = file->from;
    bool found = seek_line(in, &end, file->size, err);
    in.end = end;
    Chunker chunker = { in, file, reader->scan->spec->loader, .at_start = true };
    Chunk chunk = { 0 };
    while (found && chunker_next(&chunker, &chunk, reader->context))
        *lines += lines_count_ends(chunk.bytes.bytes, chunk.bytes.length);
    chunk_free(&chunk);
    chunker_close(&chunker);
    close(in.fd);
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
    if (start >= bytes->length || (reader->scan->spec->loader->flags & TR_BINARY))
        return false;
    size_t end = start;
    while (start > 0 && !ends_line(bytes->bytes[start - 1]))
        start--;
    while (end < bytes->length && !ends_line(bytes->bytes[end]))
        end++;
    const LoadSpec *spec = reader->scan->spec;
    *origin = (Origin){ .file = reader->file->name,
                        .line = line_number(reader, start),
                        .text = bytes->bytes + start,
                        .length = end - start,
                        .loader = spec->loader->name,
                        .options = spec->callee.options,
                        .option_count = spec->callee.option_count };
    return true;
}

static bool read_chunk(ScanReader *reader, BatchSink sink)
{
    Context *context = reader->context;
    reader->lines_before_chunk = reader->decoder->lines;
    context->locator = (WarningLocator){ locate, reader };
    bool going = decoder_run(reader->decoder, &reader->chunk, sink);
    context->locator = (WarningLocator){ 0 };
    return going;
}

/* Slices are read side by side, which hides from the kernel that the file is read in order. */
static void fetch_ahead(const ScanReader *reader, int fd)
{
    uint64_t offset = reader->offset + READ_AHEAD;
    if (offset < range_end(reader->file))
        posix_fadvise(fd, (off_t)offset, SLICE_SIZE, POSIX_FADV_WILLNEED);
}

static bool lacks_first_width(void *file, const Batch *batch)
{
    (void)batch;
    return ((InputFile *)file)->first_width == 0;
}

/* For a share that starts further in. Bad data there is left to the task that owns it. */
static bool learn_first_width(ScanReader *reader, InputStream in)
{
    Context *context = reader->context;
    InputFile *file = reader->file;
    Chunker chunker = { in, file, reader->scan->spec->loader, .at_start = true };
    if (chunker_next(&chunker, &reader->chunk, context)) {
        Warnings own = context->warnings;
        context->warnings = (Warnings){ 0 };
        decoder_run(reader->decoder, &reader->chunk, (BatchSink){ lacks_first_width, file });
        warnings_free(&context->warnings);
        context->warnings = own;
        if (file->first_width > 0)
            error_clear(&context->error);
    }
    chunker_close(&chunker);
    reader->decoder->lines = 0;
    return !context_failed(context);
}

static bool read_range(ScanReader *reader, int fd, BatchSink sink)
{
    InputFile *file = reader->file;
    Error *err = &reader->context->error;
    InputStream in = { .fd = fd, .name = file->name, .bounded = true, .end = file->size };
    uint64_t start = reader->offset;
    uint64_t end = size_min(start + slice_size(reader->scan), range_end(file));
    fetch_ahead(reader, fd);
    if (start > 0 && start == file->from && !learn_first_width(reader, in))
        return false;
    if (!seek_line(in, &start, end, err))
        return false;
    if (start >= end)
        return true;
    if (!seek_line(in, &end, end + 2 * LONGEST_RECORD, err))
        return false;
    in.offset = start;
    in.end = end;
    Chunker chunker = { in, file, reader->scan->spec->loader, .at_start = start == 0 };
    bool going = true;
    while (going && chunker_next(&chunker, &reader->chunk, reader->context))
        going = read_chunk(reader, sink);
    chunker_close(&chunker);
    return going && !error_failed(err);
}

bool scan_read(ScanReader *reader, BatchSink sink)
{
    Scan *scan = reader->scan;
    Error *err = &reader->context->error;
    if (scan->shared && !context_await_turn(reader->context))
        return false;
    reader->decoder->lines = 0;
    reader->decoder->input.notes = reader->survey ? reader->survey->notes : NULL;
    bool going;
    if (reader->ranged) {
        int fd = input_file_open(reader->file, err);
        going = fd >= 0 && read_range(reader, fd, sink);
        if (fd >= 0)
            close(fd);
    } else {
        going = read_chunk(reader, sink);
    }
    pthread_mutex_lock(&scan->lock);
    store32(scan->line_counts.bytes + reader->slice * sizeof(uint32_t),
            (uint32_t)reader->decoder->lines);
    pthread_mutex_unlock(&scan->lock);
    if (going && reader->survey)
        going = survey_slice_done(reader->survey, reader->decoder);
    return error_failed(err) ? error_locate(err, scan->spec->where) : going;
}
