#include "format/part_files.h"

#include "base/client.h"
#include "base/interrupt.h"
#include "base/terminal.h"
#include "format/codec/codec.h"
#include "format/formats.h"
#include "format/own_files.h"
#include "format/partitions.h"
#include "value/number/number.h"
#include "value/print.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

struct PartFile {
    const char *name; /* First, for the search tree. */
    PartFile *next;
    PartFile **link; /* What points at it. */
    bool begun;
    uint64_t length;
    CodecJoint joint;
    const TrStoredBlock **blocks;
    size_t block_count;
};

struct PartFiles {
    const StoreSpec *spec;
    StoreLayout layout;
    Commit *commit; /* NULL for standard output. */
    const EncoderSetup *setup;
    Buffer header;      /* As it is written. */
    SinkFolder staging; /* For a sink with TR_OWN_FILES. */

    pthread_mutex_t lock; /* Guards the next two. */
    void *by_name;
    PartFile *first;

    Arena notes;         /* These three are the appending thread's. */
    PartFile *partition; /* The one being written, if each is ended before the next. */
    Buffer scratch;
};

/* ---- Names ---- */

/* A key as a file's name. What could leave the folder, hide the file or command a terminal is
 * spelled %XX, and so is % itself, so that different keys never share a name. */
static void add_key(Buffer *name, Value key)
{
    size_t start = name->length;
    if (key.type == TR_NULL)
        buffer_add_text(name, "null");
    value_print(name, key);
    size_t end = name->length;
    if (start == end)
        buffer_add_byte(name, '%');
    for (size_t i = start; i < end && !name->failed; i++) {
        unsigned char byte = (unsigned char)name->bytes[i];
        if (byte < ' ' || byte == 0x7F || strchr(i == start ? "/%._" : "/%", byte))
            buffer_printf(name, "%%%02X", byte);
        else
            buffer_add_byte(name, (char)byte);
    }
    if (name->failed)
        return;
    /* The spelling takes the place of the printed key. */
    memmove(name->bytes + start, name->bytes + end, name->length - end);
    name->length -= end - start;
}

static void name_file(const PartFiles *files, size_t part, const Value *keys, Buffer *name)
{
    const StoreSpec *spec = files->spec;
    const char *suffix = spec->codec ? spec->codec->extension : "";
    part = spec->sole_part ? *spec->sole_part : part;
    name->length = 0;
    bool is_routed = keys && spec->partitions.count == 0;
    if (is_routed) {
        Value list = keys->type == TR_TUPLE ? *keys : value_tuple(keys, 1);
        for (size_t i = 0; i < 2 * (size_t)list.length; i++) {
            add_key(name, list.as.fields[i % list.length]);
            buffer_add_text(name, i < list.length ? suffix : "");
            buffer_add_byte(name, i < list.length ? '/' : '-');
        }
    } else {
        if (keys)
            partitions_spell(name, &spec->partitions, keys->as.fields);
        buffer_add_text(name, files->layout.shuffled ? "part-r-" : "part-m-");
    }
    char number[NUMBER_ROOM];
    size_t digits = number_print_long(number, (int64_t)part);
    size_t width = is_routed ? 4 : 5;
    for (size_t i = digits; i < width; i++)
        buffer_add_byte(name, '0');
    number[digits] = '\0';
    buffer_add_text(name, number);
    buffer_add_text(name, spec->folder.extension ? spec->folder.extension : "");
    buffer_add_text(name, suffix);
    buffer_add_byte(name, '\0');
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static PartFile *find_or_add(PartFiles *files, const char *name)
{
    PartFile **found = tfind(&name, &files->by_name, compare_names);
    if (found)
        return *found;
    size_t size = strlen(name) + 1;
    PartFile *file = malloc(sizeof *file + size);
    if (file)
        *file = (PartFile){ memcpy(file + 1, name, size), files->first, .link = &files->first };
    if (!file || !tsearch(file, &files->by_name, compare_names)) {
        free(file);
        return NULL;
    }
    if (file->next)
        file->next->link = &file->next;
    return files->first = file;
}

static void forget(PartFiles *files, PartFile *file)
{
    pthread_mutex_lock(&files->lock);
    tdelete(file, &files->by_name, compare_names);
    *file->link = file->next;
    if (file->next)
        file->next->link = file->link;
    pthread_mutex_unlock(&files->lock);
    free(file);
}

PartFile *part_file(PartFiles *files, size_t part, const Value *keys, Context *context)
{
    Buffer *name = &context->scratch;
    name_file(files, part, keys, name);
    pthread_mutex_lock(&files->lock);
    PartFile *file = name->failed ? NULL : find_or_add(files, name->bytes);
    pthread_mutex_unlock(&files->lock);
    if (!file)
        error_no_memory(&context->error);
    return file;
}

/* ---- Bytes ---- */

/* Keeps tabs and line ends, and spells out the other control characters. */
static bool show_on_terminal(const void *bytes, size_t length, Error *err)
{
    const char *text = bytes;
    Buffer shown = { 0 };
    size_t start = 0;
    for (size_t at = 0; at < length; at++) {
        bool before_feed = at + 1 < length && text[at + 1] == '\n';
        if (text[at] == '\t' || text[at] == '\n' || (text[at] == '\r' && before_feed)) {
            terminal_escape(&shown, text + start, at - start);
            buffer_add_byte(&shown, text[at]);
            start = at + 1;
        }
    }
    terminal_escape(&shown, text + start, length - start);
    bool written =
        shown.failed ? error_no_memory(err) : client_write(shown.bytes, shown.length, err);
    buffer_free(&shown);
    return written;
}

static const char *part_name(const PartFiles *files, const PartFile *file)
{
    return files->spec->folder.one_file ? "" : file->name;
}

static bool put(PartFiles *files, PartFile *file, const char *bytes, size_t length, Error *err)
{
    file->length += length;
    if (!files->commit) {
        bool is_shown = !files->spec->codec && isatty(client_current()->results.fd);
        return length == 0 || (is_shown ? show_on_terminal : client_write)(bytes, length, err);
    }
    return commit_append(files->commit, part_name(files, file), bytes, length, err);
}

static bool put_buffer(PartFiles *files, PartFile *file, const Buffer *bytes, Error *err)
{
    return bytes->failed ? error_no_memory(err)
                         : put(files, file, bytes->bytes, bytes->length, err);
}

static bool put_packed(PartFiles *files, PartFile *file, const char *bytes, size_t length,
                       Error *err)
{
    const Codec *codec = files->spec->codec;
    if (!codec || !codec->join)
        return put(files, file, bytes, length, err);
    files->scratch.length = 0;
    codec->join(&file->joint, &files->scratch, bytes, length);
    return put_buffer(files, file, &files->scratch, err);
}

static bool keep_block(PartFiles *files, PartFile *file, TrStoredBlock block, Error *err)
{
    if (block.note.type != TR_NULL) {
        block.note.as.text = arena_copy(&files->notes, block.note.as.text, block.note.length);
        if (!block.note.as.text)
            return error_no_memory(err);
    }
    const TrStoredBlock *kept = arena_copy(&files->notes, &block, sizeof block);
    return kept ? ARENA_PUSH(&files->notes, file->blocks, file->block_count, kept, err)
                : error_no_memory(err);
}

static bool append(PartFiles *files, PartFile *file, const char *bytes, size_t length,
                   const TrStoredBlock *block, Error *err)
{
    const Buffer *header = &files->header;
    if (!file->begun && header->length > 0 &&
        !put_packed(files, file, header->bytes, header->length, err))
        return false;
    file->begun = true;
    if (block &&
        !keep_block(files, file, (TrStoredBlock){ file->length, length, block->rows, block->note },
                    err))
        return false;
    return put_packed(files, file, bytes, length, err);
}

/* Replaces text with what the codec makes of it. */
static bool pack(const PartFiles *files, Buffer *text, Error *err)
{
    if (!files->spec->codec)
        return true;
    Buffer packed = { 0 };
    codec_compress(files->spec->codec, &packed, text->length ? text->bytes : "", text->length);
    buffer_free(text);
    *text = packed;
    return !packed.failed || error_no_memory(err);
}

/* ---- Opening and finishing ---- */

PartFiles *part_files_open(const StoreSpec *spec, StoreLayout layout, Commit *commit,
                           const EncoderSetup *setup, Context *context)
{
    PartFiles *files = malloc(sizeof *files);
    if (!files) {
        error_no_memory(&context->error);
        return NULL;
    }
    *files = (PartFiles){ spec, layout, commit, setup, .lock = PTHREAD_MUTEX_INITIALIZER };
    Encoder encoder;
    encoder_borrow(&encoder, setup, &files->header, context);
    bool stages = commit && (encoder.sink.flags & TR_OWN_FILES);
    encoder.output.public.location = spec->location;
    encoder.output.public.folder = stages ? files->staging.folder : NULL;
    if ((!stages || sink_folder_begin(&files->staging, spec->path, context->workspace->settings,
                                      &context->error)) &&
        encoder_header(&encoder) &&
        (files->header.length == 0 || pack(files, &files->header, &context->error)))
        return files;
    part_files_close(files);
    return NULL;
}

void part_files_close(PartFiles *files)
{
    if (!files)
        return;
    sink_folder_end(&files->staging);
    tdestroy(files->by_name, free);
    arena_free(&files->notes);
    buffer_free(&files->header);
    buffer_free(&files->scratch);
    free(files);
}

static bool end_file(PartFiles *files, PartFile *file, Context *context)
{
    const Codec *codec = files->spec->codec;
    Error *err = &context->error;
    Buffer footer = { 0 };
    Encoder encoder;
    encoder_borrow(&encoder, files->setup, &footer, context);
    /* A compressed file with no rows still holds a stream. */
    bool is_empty = !file->begun;
    file->begun |= !encoder.sink.footer && !files->spec->folder.header_without_rows;
    ArenaMark mark = arena_mark(&context->arena);
    bool ended = interrupt_check(err) &&
                 encoder_footer(&encoder, file->blocks, file->block_count) &&
                 ((!is_empty && footer.length == 0) ||
                  (pack(files, &footer, err) &&
                   append(files, file, footer.bytes, footer.length, NULL, err)));
    arena_rewind(&context->arena, mark);
    footer.length = 0;
    if (ended && codec && codec->join) {
        codec->join(&file->joint, &footer, NULL, 0);
        ended = put_buffer(files, file, &footer, err);
    }
    buffer_free(&footer);
    return ended && (!files->commit || commit_finish(files->commit, part_name(files, file), err));
}

bool part_file_append(PartFiles *files, PartFile *file, const char *bytes, size_t length,
                      const TrStoredBlock *block, Context *context)
{
    PartFile *before = files->partition;
    if (before && before != file) {
        if (!end_file(files, before, context))
            return false;
        forget(files, before);
        arena_free(&files->notes);
    }
    /* The footer of a sink that is not parallel must wait, as its one instance may be in use. */
    if (files->spec->partitions.count > 0 && (sink_of(files->spec->function).flags & TR_PARALLEL))
        files->partition = file;
    return append(files, file, bytes, length, block, &context->error);
}

static bool keep_schema(PartFiles *files, Error *err)
{
    const StoreSpec *spec = files->spec;
    Buffer texts[2] = { 0 };
    PartFile kept[] = { { .name = ".pig_schema" }, { .name = ".pig_header" } };
    pig_schema_print(&texts[0], spec);
    pig_header_print(&texts[1], &spec->schema, spec->folder.schema_delimiter);
    bool written = true;
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        written = written && put_buffer(files, &kept[i], &texts[i], err);
        buffer_free(&texts[i]);
    }
    return written;
}

static bool end_own_files(PartFiles *files, Context *context)
{
    Encoder encoder;
    encoder_borrow(&encoder, files->setup, &files->scratch, context);
    return encoder_footer(&encoder, NULL, 0) &&
           (!files->commit || sink_folder_commit(&files->staging, files->commit, &context->error));
}

static bool end_parts(PartFiles *files, Context *context)
{
    bool routes = store_commit_flags(files->spec) & TR_COMMIT_PARTITIONS;
    for (size_t part = 0; !routes && part < files->layout.parts; part++) {
        if (!part_file(files, part, NULL, context))
            return false;
    }
    for (PartFile *file = files->first; file; file = file->next) {
        if ((file->begun || !routes) && !end_file(files, file, context))
            return false;
    }
    return true;
}

bool part_files_finish(PartFiles *files, Context *context)
{
    const StoreSpec *spec = files->spec;
    if (!(sink_of(spec->function).flags & TR_OWN_FILES ? end_own_files : end_parts)(files, context))
        return false;
    bool has_schema = spec->folder.schema_delimiter && schema_is_known(&spec->schema);
    return !has_schema || !files->commit || spec->folder.one_file ||
           keep_schema(files, &context->error);
}
