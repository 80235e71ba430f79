/* sequence_file.c - piggybank's SequenceFileLoader, for Hadoop's files of keys and values.
 *
 * After the header come records, or blocks of four compressed parts: the keys' lengths, the keys,
 * the values' lengths and the values. Among them stand sync markers, each after the number -1. */
#include "common/markers.h"
#include "writables.h"

enum {
    BLOCK_PARTS = 4,
    HELD_BYTES = 1 << 20, /* Of copied values, before a batch goes out early. */
};

#define DAMAGED "is damaged: a record does not match its lengths"

typedef struct Header {
    const Writable *key;
    const Writable *value;
    const Codec *codec; /* Or NULL. */
    bool has_blocks;
    char marker[MARKER_SIZE];
} Header;

typedef struct Reading {
    FileWindow window;
    uint64_t at;
    TrScan *scan;
    const Header *header;
    CodecBuffer parts[BLOCK_PARTS];
    size_t held;
} Reading;

static Bytes read_bytes(Reading *reading, uint64_t length)
{
    const char *bytes = window_at(&reading->window, reading->at, length);
    reading->at += bytes ? length : 0;
    return bytes ? (Bytes){ bytes, length, false } : (Bytes){ "", 0, true };
}

static int64_t read_number(Reading *reading, size_t size)
{
    Bytes bytes = read_bytes(reading, size);
    return take_number(&bytes, size);
}

static int64_t read_varying(Reading *reading)
{
    const char *first = window_at(&reading->window, reading->at, 1);
    Bytes bytes = read_bytes(reading, first ? varying_size(*first) : 0);
    return take_varying(&bytes);
}

/* ---- The header ---- */

static const char *read_class(Reading *reading)
{
    TrCall *call = reading->window.call;
    Bytes name = read_bytes(reading, (uint64_t)read_varying(reading));
    return tr_c_string(call, tr_text(call, name.at, name.left));
}

static void refuse_class(Reading *reading, const char *role, const char *name)
{
    TrCall *call = reading->window.call;
    window_fail(
        &reading->window,
        tr_c_string(call, tr_printf(call, "has %s %.200s, which cannot be read", role, name)));
}

static const Writable *read_writable(Reading *reading, const char *role)
{
    const char *name = read_class(reading);
    const Writable *writable = writable_find(name);
    if (!writable)
        refuse_class(reading, role, name);
    return writable;
}

static const Codec *read_codec(Reading *reading)
{
    static const struct {
        const char *name;
        const Codec *codec;
    } codecs[] = {
        { ".DefaultCodec", &codec_zlib },
        { ".DeflateCodec", &codec_zlib },
        { ".GzipCodec", &codec_gzip },
        { ".BZip2Codec", &codec_bzip2 },
        { ".SnappyCodec", &codec_snappy_hadoop },
        { ".Lz4Codec", &codec_lz4_hadoop },
        { ".ZStandardCodec", &codec_zstd },
    };
    const char *name = read_class(reading), *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < sizeof codecs / sizeof *codecs; i++) {
        if (strcmp(dot, codecs[i].name) == 0)
            return codecs[i].codec;
    }
    refuse_class(reading, "the codec", name);
    return NULL;
}

static bool read_header(Reading *reading, Header *header)
{
    Bytes magic = read_bytes(reading, 4);
    if (magic.failed || memcmp(magic.at, "SEQ", 3) != 0)
        return window_fail(&reading->window, "is not a SequenceFile");
    char version = magic.at[3];
    if (version != 5 && version != 6)
        return window_fail(&reading->window, "is not a SequenceFile of version 5 or 6");
    header->key = read_writable(reading, "keys of the class");
    header->value = read_writable(reading, "values of the class");
    bool is_compressed = read_number(reading, 1);
    header->has_blocks = read_number(reading, 1);
    header->codec = is_compressed ? read_codec(reading) : NULL;
    if (header->has_blocks && !is_compressed)
        window_fail(&reading->window, "is damaged: it has blocks, but no codec");
    uint64_t texts = version == 6 ? 2 * (uint64_t)read_number(reading, 4) : 0;
    for (; texts > 0 && !reading->window.fault; texts--)
        read_bytes(reading, (uint64_t)read_varying(reading));
    Bytes marker = read_bytes(reading, MARKER_SIZE);
    memcpy(header->marker, marker.at, marker.left);
    return !marker.failed;
}

static void finish(Reading *reading)
{
    if (reading->window.fault)
        tr_fail(reading->window.call, "\"%s\" %s", reading->window.file->name,
                reading->window.fault);
    free(reading->window.bytes);
    for (size_t i = 0; i < BLOCK_PARTS; i++)
        free(reading->parts[i].bytes);
}

static void begin_file(TrCall *call, TrScan *scan)
{
    Header *header = scan->file->state = tr_alloc(call, sizeof *header);
    Reading reading = { .window = { .call = call, .file = scan->file } };
    if (header && read_header(&reading, header))
        markers_add_splits(scan, reading.at - MARKER_SIZE);
    finish(&reading);
}

/* ---- Rows. These are false when the reading should stop. ---- */

static bool decompress(Reading *reading, Bytes *bytes, CodecBuffer *plain)
{
    if (bytes->failed ||
        !window_check_codec(&reading->window,
                            codec_decompress(reading->header->codec, bytes->at, bytes->left,
                                             TR_LONGEST_RECORD, plain)))
        return false;
    *bytes = (Bytes){ plain->length ? plain->bytes : "", plain->length, false };
    return true;
}

static bool add_row(Reading *reading, Bytes key, Bytes value)
{
    TrCall *call = reading->window.call;
    TrScan *scan = reading->scan;
    reading->held = (scan->rows ? reading->held : 0) + key.left + value.left;
    TrValue fields[] = { writable_read(call, reading->header->key, &key),
                         writable_read(call, reading->header->value, &value) };
    if (key.failed || key.left || value.failed || value.left)
        return window_fail(&reading->window, DAMAGED);
    return tr_add_row(scan, tr_tuple(call, fields, 2), tr_null()) &&
           (reading->held < HELD_BYTES || scan->rows == 0 || tr_emit(scan));
}

static bool read_record(Reading *reading)
{
    int64_t length = read_number(reading, 4), key_length = read_number(reading, 4);
    Bytes value = read_bytes(reading, (uint64_t)length);
    Bytes key = take_bytes(&value, (uint64_t)key_length);
    if (value.failed)
        return window_fail(&reading->window, DAMAGED);
    return (!reading->header->codec || decompress(reading, &value, reading->parts)) &&
           add_row(reading, key, value);
}

static bool read_block(Reading *reading)
{
    uint64_t count = (uint64_t)read_varying(reading);
    Bytes parts[BLOCK_PARTS];
    for (size_t i = 0; i < BLOCK_PARTS; i++) {
        parts[i] = read_bytes(reading, (uint64_t)read_varying(reading));
        if (!decompress(reading, &parts[i], &reading->parts[i]))
            return false;
    }
    for (; count > 0 && !parts[0].failed && !parts[2].failed; count--) {
        Bytes key = take_bytes(&parts[1], (uint64_t)take_varying(&parts[0]));
        if (!add_row(reading, key, take_bytes(&parts[3], (uint64_t)take_varying(&parts[2]))))
            return false;
    }
    for (size_t i = 0; i < BLOCK_PARTS; i++) {
        if (parts[i].failed || parts[i].left)
            return window_fail(&reading->window, DAMAGED);
    }
    return true;
}

/* Reads up to the next marker or the file's end. */
static bool read_section(Reading *reading)
{
    Bytes marker = read_bytes(reading, MARKER_SIZE);
    if (marker.failed || memcmp(marker.at, reading->header->marker, MARKER_SIZE) != 0)
        return window_fail(&reading->window, "is damaged: a sync marker is wrong");
    while (reading->at < reading->window.file->size) {
        if (read_number(reading, 4) == -1)
            return window_at(&reading->window, reading->at, MARKER_SIZE) != NULL;
        if (reading->window.fault)
            return false;
        reading->at -= 4;
        if (!(reading->header->has_blocks ? read_block(reading) : read_record(reading)))
            return false;
    }
    return true;
}

static void read_split(TrCall *call, TrScan *scan, const TrSplit *split)
{
    const Header *header = scan->file->state;
    Reading reading = { .window = { .call = call, .file = scan->file },
                        .scan = scan,
                        .header = header };
    bool going = markers_begin(&reading.window, header->marker, split, &reading.at);
    while (going && reading.at < split->offset + split->length)
        going = read_section(&reading);
    /* The next split would pass over a damaged marker, and the rows after it. */
    const char *next = going && reading.at < scan->file->size
                           ? window_at(&reading.window, reading.at, MARKER_SIZE)
                           : NULL;
    if (next && memcmp(next, header->marker, MARKER_SIZE) != 0)
        window_fail(&reading.window, "is damaged: a sync marker is wrong");
    if (going)
        markers_end(&reading.window, header->marker, split, reading.at);
    finish(&reading);
}

static const TrSource sources[] = {
    { .name = "storage.SequenceFileLoader",
      .summary = "Reads the keys and values of Hadoop's SequenceFiles.\n"
                 "Example: pairs = LOAD 'pairs.seq' USING SequenceFileLoader();",
      .flags = TR_PARALLEL,
      .begin_file = begin_file,
      .read_split = read_split },
    { 0 },
};

TR_PLUGIN(.package = "org.apache.pig.piggybank", .sources = sources)
