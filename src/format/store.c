/* store.c - a writer holds the bytes of its slice, and a list of the segments in them that go to
 * each file. There is one segment, unless the storer routes rows to subfolders. Files are opened
 * only for the time of a write, so there can be any number of them. */
#include "format/store.h"

#include "base/interrupt.h"
#include "base/terminal.h"
#include "format/codec/codec.h"
#include "format/encode.h"
#include "format/formats.h"
#include "format/standalone.h"
#include "value/number/number.h"
#include "value/print.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HELD_IN_TURN (900 * KIB) /* Once nobody is ahead of us. It is also one bzip2 block. */
#define MOST_HELD (64 * MIB)

struct Store {
    const StoreSpec *spec;
    StoreLayout layout;
    Standalone *shared; /* The one instance of a storer that is not parallel. */
    Staging *staging;   /* NULL for standard output, which the rest is about. */
    bool to_terminal;
    bool begun;
};

typedef struct Segment {
    size_t name; /* Its file's, as an offset in `names`. */
    size_t start;
    size_t end;
} Segment;

struct StoreWriter {
    Encoder encoder;
    Store *store;
    Context *context;
    Call call;
    size_t memory;
    size_t part;
    Buffer file;      /* The name of the file that new bytes go to, with its NUL. */
    size_t open_from; /* Where those bytes start. */
    Buffer segments;  /* The ones before them. */
    Buffer names;
    Buffer gathered; /* One file's segments. */
    Buffer packed;   /* The same, as they are written. */
    Buffer header;   /* As it is written. */
};

/* ---- The store ---- */

Store *store_open(const StoreSpec *spec, StoreLayout layout, Staging *staging,
                  const Settings *settings, Error *err)
{
    if (!codec_load(spec->codec, err)) {
        error_locate(err, spec->where);
        return NULL;
    }
    Store *store = malloc(sizeof *store);
    if (!store) {
        error_no_memory(err);
        return NULL;
    }
    layout.parts = spec->sole_part ? 1 : layout.parts;
    *store = (Store){ .spec = spec, .layout = layout, .staging = staging };
    store->to_terminal = !staging && isatty(client_current()->results.fd);
    bool opened = true;
    if (!(spec->storer->flags & TR_PARALLEL))
        opened =
            (store->shared = standalone_storer(spec->storer, spec->callee, settings, err)) != NULL;
    if (opened)
        return store;
    error_locate(err, spec->where);
    store_close(store);
    return NULL;
}

void store_close(Store *store)
{
    if (!store)
        return;
    standalone_free(store->shared, NULL);
    free(store);
}

bool store_is_stdout(const Store *store)
{
    return !store->staging;
}

static const char *extension(const Store *store)
{
    return store->spec->codec ? store->spec->codec->extension : "";
}

static size_t part_number(const Store *store, size_t part)
{
    return store->spec->sole_part ? *store->spec->sole_part : part;
}

static void name_part(const Store *store, size_t part, Buffer *name)
{
    name->length = 0;
    buffer_printf(name, "part-%c-%05zu%s%c", store->layout.shuffled ? 'r' : 'm',
                  part_number(store, part), extension(store), '\0');
}

/* `opening` goes first into a file that is still empty. */
static bool append(Store *store, const char *file, const Codec *codec, const Buffer *opening,
                   const Buffer *bytes, Error *err)
{
    if (opening->failed || bytes->failed)
        return error_no_memory(err);
    int fd = staging_file(store->staging, file, err);
    if (fd < 0)
        return false;
    bool opens = opening->length > 0 && lseek(fd, 0, SEEK_END) == 0;
    bool written = (!opens || codec_append(codec, fd, opening)) && codec_append(codec, fd, bytes);
    int cause = errno;
    if (close(fd) == 0 && written)
        return true;
    errno = written ? errno : cause;
    return error_system(err, "cannot write \"%s/%s\"", store->spec->location, file);
}

/* Makes the parts that got no rows. A compressed one holds an empty stream. */
static bool complete_parts(Store *store, Error *err)
{
    Buffer name = { 0 };
    Buffer empty = { 0 };
    if (store->spec->codec)
        codec_compress(store->spec->codec, &empty, "", 0);
    bool completed = true;
    for (size_t part = 0; completed && part < size_max(store->layout.parts, 1); part++) {
        name_part(store, part, &name);
        Buffer nothing = { .failed = name.failed };
        completed = interrupt_check(err) &&
                    append(store, name.bytes, store->spec->codec, &empty, &nothing, err);
    }
    buffer_free(&name);
    buffer_free(&empty);
    return completed;
}

static bool keep_schema(Store *store, Error *err)
{
    Buffer schema = { 0 };
    Buffer header = { 0 };
    pig_schema_print(&schema, store->spec);
    pig_header_print(&header, &store->spec->schema, store->spec->folder.schema_delimiter);
    bool kept = append(store, ".pig_schema", NULL, &(Buffer){ 0 }, &schema, err) &&
                append(store, ".pig_header", NULL, &(Buffer){ 0 }, &header, err);
    buffer_free(&schema);
    buffer_free(&header);
    return kept;
}

bool store_finish(Store *store, Context *context)
{
    const StoreSpec *spec = store->spec;
    Error *err = &context->error;
    bool closed = standalone_free(store->shared, err);
    store->shared = NULL;
    if (!closed || !store->staging)
        return closed;
    bool has_schema = spec->folder.schema_delimiter && schema_is_known(&spec->schema);
    return ((spec->storer->route || complete_parts(store, err)) &&
            (!has_schema || keep_schema(store, err))) ||
           error_locate(err, spec->where);
}

/* ---- Writing what is held ---- */

/* Keeps tabs and line ends, and spells out the other control characters. */
static void escape_for_terminal(Buffer *out, const Buffer *text)
{
    size_t start = 0;
    for (size_t at = 0; at < text->length; at++) {
        char byte = text->bytes[at];
        bool before_feed = at + 1 < text->length && text->bytes[at + 1] == '\n';
        if (byte == '\t' || byte == '\n' || (byte == '\r' && before_feed)) {
            terminal_escape(out, text->bytes + start, at - start);
            buffer_add_byte(out, byte);
            start = at + 1;
        }
    }
    terminal_escape(out, text->bytes + start, text->length - start);
}

/* The bytes as they are to be written: `text` itself, or `packed`. */
static const Buffer *pack(const Store *store, const Buffer *text, Buffer *packed)
{
    if (text->failed || (!store->spec->codec && !store->to_terminal))
        return text;
    packed->length = 0;
    if (store->spec->codec)
        codec_compress(store->spec->codec, packed, text->bytes, text->length);
    else
        escape_for_terminal(packed, text);
    return packed;
}

static bool await_turn(Context *context)
{
    return context_await_turn(context) ||
           error_set(&context->error, ERROR_INTERRUPTED, NOWHERE, "interrupted");
}

static bool deliver(StoreWriter *writer, const char *file, const Buffer *text)
{
    Store *store = writer->store;
    Error *err = &writer->context->error;
    const Buffer *bytes = pack(store, text, &writer->packed);
    if (bytes->failed)
        return error_no_memory(err);
    if (!await_turn(writer->context))
        return false;
    if (store->staging)
        return append(store, file, store->spec->codec, &writer->header, bytes, err) ||
               error_locate(err, store->spec->where);
    bool begun = store->begun;
    store->begun = true;
    return (begun || client_write(writer->header.bytes, writer->header.length, err)) &&
           client_write(bytes->bytes, bytes->length, err);
}

static void end_segment(StoreWriter *writer)
{
    Segment segment = { writer->names.length, writer->open_from, writer->encoder.bytes.length };
    if (segment.start == segment.end)
        return;
    buffer_add(&writer->names, writer->file.bytes, writer->file.length);
    buffer_add(&writer->segments, &segment, sizeof segment);
    writer->open_from = segment.end;
}

static int compare_segments(const void *a, const void *b, void *names)
{
    const Segment *first = a;
    const Segment *second = b;
    int order = strcmp((char *)names + first->name, (char *)names + second->name);
    return order ? order : (first->start > second->start) - (first->start < second->start);
}

static bool deliver_by_file(StoreWriter *writer, Segment *segments, size_t count)
{
    char *names = writer->names.bytes;
    qsort_r(segments, count, sizeof *segments, compare_segments, names);
    for (size_t i = 0; i < count;) {
        const char *file = names + segments[i].name;
        writer->gathered.length = 0;
        for (; i < count && strcmp(names + segments[i].name, file) == 0; i++)
            buffer_add(&writer->gathered, writer->encoder.bytes.bytes + segments[i].start,
                       segments[i].end - segments[i].start);
        if (!deliver(writer, file, &writer->gathered))
            return false;
    }
    return true;
}

static bool flush(StoreWriter *writer)
{
    Buffer *text = &writer->encoder.bytes;
    end_segment(writer);
    if (writer->file.failed || writer->names.failed || writer->segments.failed)
        return error_no_memory(&writer->context->error);
    size_t count = writer->segments.length / sizeof(Segment);
    bool flushed = count == 0 ||
                   (count == 1 ? deliver(writer, writer->names.bytes, text)
                               : deliver_by_file(writer, (Segment *)writer->segments.bytes, count));
    text->length = writer->open_from = writer->names.length = writer->segments.length = 0;
    text->drain_at = size_min(text->drain_at, HELD_IN_TURN);
    return flushed;
}

static bool drain(Buffer *text)
{
    return flush((StoreWriter *)((char *)text - offsetof(StoreWriter, encoder.bytes)));
}

/* ---- Writers ---- */

/* A buffer grows by half, and compressing or routing takes a second one. */
static void reset_allowance(StoreWriter *writer)
{
    size_t most = writer->context->workspace->settings->threads > 1 ? MOST_HELD : HELD_IN_TURN;
    writer->encoder.bytes.drain_at = size_clamp(writer->memory / 2, 4 * KIB, most);
}

static bool prepare_header(StoreWriter *writer)
{
    Buffer *text = &writer->encoder.bytes;
    if (!encoder_header(&writer->encoder))
        return false;
    const Buffer *bytes = text->length ? pack(writer->store, text, &writer->packed) : text;
    if (bytes->length > 0)
        buffer_add(&writer->header, bytes->bytes, bytes->length);
    text->length = 0;
    return (!bytes->failed && !writer->header.failed) || error_no_memory(&writer->context->error);
}

StoreWriter *store_writer_new(Store *store, size_t memory, Context *context)
{
    StoreWriter *writer = malloc(sizeof *writer);
    if (!writer) {
        error_no_memory(&context->error);
        return NULL;
    }
    *writer = (StoreWriter){ .store = store, .context = context, .memory = memory };
    const StoreSpec *spec = store->spec;
    const TrStorer *storer = spec->storer;
    Call *call = store->shared ? &store->shared->call : &writer->call;
    if ((store->shared || call_start(call, spec->callee, storer->data, storer->open, context)) &&
        encoder_open(&writer->encoder, storer, &spec->schema, call, context))
        return writer;
    store_writer_free(writer);
    return NULL;
}

void store_writer_free(StoreWriter *writer)
{
    if (!writer)
        return;
    call_finish(&writer->call, writer->store->spec->storer->close);
    encoder_close(&writer->encoder);
    Buffer *buffers[] = { &writer->file,     &writer->segments, &writer->names,
                          &writer->gathered, &writer->packed,   &writer->header };
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    free(writer);
}

/* A key as a file's name. What could leave the folder, hide the file or command a terminal is
 * spelled %XX, and so is % itself, so that different keys never share a name. */
static void add_key(Buffer *name, Value key, Buffer *printed)
{
    printed->length = 0;
    if (key.type == TR_NULL)
        buffer_add_text(printed, "null");
    value_print(printed, key);
    name->failed |= printed->failed;
    if (printed->length == 0)
        buffer_add_byte(name, '%');
    for (size_t i = 0; i < printed->length; i++) {
        unsigned char byte = (unsigned char)printed->bytes[i];
        if (byte < ' ' || byte == 0x7F || strchr(i == 0 ? "/%._" : "/%", byte))
            buffer_printf(name, "%%%02X", byte);
        else
            buffer_add_byte(name, (char)byte);
    }
}

static void name_route(StoreWriter *writer, Value keys)
{
    Buffer *name = &writer->file;
    const char *suffix = extension(writer->store);
    Value alone = keys;
    keys = keys.type == TR_TUPLE ? keys : value_tuple(&alone, 1);
    name->length = 0;
    for (size_t i = 0; i < keys.length; i++) {
        add_key(name, keys.as.fields[i], &writer->gathered);
        buffer_add_text(name, suffix);
        buffer_add_byte(name, '/');
    }
    for (size_t i = 0; i < keys.length; i++) {
        add_key(name, keys.as.fields[i], &writer->gathered);
        buffer_add_byte(name, '-');
    }
    char number[NUMBER_ROOM];
    size_t digits = number_print_long(number, (int64_t)part_number(writer->store, writer->part));
    buffer_add(name, "0000", 4 - size_min(digits, 4));
    buffer_add(name, number, digits);
    buffer_add(name, suffix, strlen(suffix) + 1);
}

static bool flush_if_full(StoreWriter *writer)
{
    size_t held = writer->encoder.bytes.length + writer->names.length + writer->segments.length;
    return held < writer->encoder.bytes.drain_at || flush(writer);
}

static bool write_routed(StoreWriter *writer, const Batch *batch)
{
    Encoder *encoder = &writer->encoder;
    for (size_t r = 0; r < batch->rows; r++) {
        end_segment(writer);
        name_route(writer, encoder_route(encoder, batch, r));
        if (!encoder_write(encoder, batch, r, r + 1) || !flush_if_full(writer))
            return false;
    }
    return true;
}

bool store_write(StoreWriter *writer, const Batch *batch, size_t part)
{
    Encoder *encoder = &writer->encoder;
    if (writer->store->shared && !await_turn(writer->context))
        return false;
    bool first = !encoder->bytes.drain;
    if (first && !prepare_header(writer))
        return false;
    if (first) {
        encoder->bytes.drain = drain;
        reset_allowance(writer);
    }
    if (first || part != writer->part) {
        end_segment(writer);
        writer->part = part;
        name_part(writer->store, part, &writer->file);
    }
    if (encoder->storer->route)
        return write_routed(writer, batch);
    return encoder_write(encoder, batch, 0, batch->rows) && flush_if_full(writer);
}

bool store_end_slice(StoreWriter *writer)
{
    bool flushed = flush(writer);
    reset_allowance(writer);
    return flushed;
}
