#include "container.h"

#include <strings.h>

#define MAGIC "Obj\1"
#define SCHEMA_KEY "avro.schema"
#define CODEC_KEY "avro.codec"

static const AvroCodec codecs[] = {
    { "null", NULL },
    { "deflate", &codec_deflate },
    { "snappy", &codec_snappy },
    { "zstandard", &codec_zstd },
    { "bzip2", &codec_bzip2 },
    { "xz", &codec_xz },
};

const AvroCodec *avro_codec(const char *name)
{
    if (strcasecmp(name, "none") == 0 || strcasecmp(name, "uncompressed") == 0)
        name = "null";
    if (strcasecmp(name, "zstd") == 0)
        name = "zstandard";
    for (size_t i = 0; i < sizeof codecs / sizeof *codecs; i++) {
        if (strcasecmp(name, codecs[i].name) == 0)
            return &codecs[i];
    }
    return NULL;
}

/* ---- Reading ---- */

static int64_t read_long(FileWindow *window, uint64_t *at)
{
    uint64_t left = window->file->size - *at;
    size_t length = left < LONGEST_VARINT ? left : LONGEST_VARINT;
    const char *bytes = window_at(window, *at, length);
    if (!bytes)
        return 0;
    Cursor in = { bytes, bytes + length, NULL };
    int64_t number = take_long(&in);
    if (in.fault)
        window_fail(window, FILE_IS_CUT_OFF);
    *at += (uint64_t)(in.at - bytes);
    return number;
}

/* It lies in the window. */
static TrValue read_bytes(FileWindow *window, uint64_t *at)
{
    uint64_t length = (uint64_t)read_long(window, at);
    const char *bytes = window_at(window, *at, length);
    if (!bytes)
        return tr_null();
    *at += length;
    return (TrValue){ .type = TR_CHARARRAY, .length = (uint32_t)length, .as.text = bytes };
}

static bool is_key(TrValue key, const char *name)
{
    return key.length == strlen(name) && memcmp(key.as.text, name, key.length) == 0;
}

static void read_entry(FileWindow *window, uint64_t *at, AvroHeader *header)
{
    TrCall *call = window->call;
    TrValue key = read_bytes(window, at);
    bool is_schema = is_key(key, SCHEMA_KEY), is_codec = is_key(key, CODEC_KEY);
    TrValue value = read_bytes(window, at);
    if (is_schema && !window->fault)
        header->schema = tr_text(call, value.as.text, value.length);
    if (!is_codec || window->fault)
        return;
    const char *name = tr_c_string(call, value);
    if (!(header->codec = avro_codec(name)))
        window_fail(window, tr_c_string(call, tr_printf(call,
                                                        "has the codec \"%.40s\", and those "
                                                        "that can be read are " AVRO_CODECS,
                                                        name)));
}

bool avro_read_header(FileWindow *window, AvroHeader *header)
{
    *header = (AvroHeader){ .codec = codecs };
    const char *magic = window_at(window, 0, 4);
    if (!magic || memcmp(magic, MAGIC, 4) != 0)
        return window_fail(window, "is not an Avro file");
    uint64_t at = 4;
    for (int64_t count; (count = read_long(window, &at));) {
        if (count < 0)
            read_long(window, &at);
        for (; count && !window->fault; count += count < 0 ? 1 : -1)
            read_entry(window, &at, header);
    }
    const char *marker = window_at(window, at, MARKER_SIZE);
    if (!marker || header->schema.type == TR_NULL)
        return window_fail(window, "is damaged: it has no schema");
    memcpy(header->marker, marker, MARKER_SIZE);
    header->marker_at = at;
    return true;
}

static bool decompress(FileWindow *window, const Codec *codec, CodecBuffer *plain, Cursor *rows)
{
    size_t length = (size_t)(rows->end - rows->at);
    size_t checksum_size = codec == &codec_snappy ? 4 : 0;
    if (!window_check_codec(window, length < checksum_size
                                        ? CODEC_DAMAGED
                                        : codec_decompress(codec, rows->at, length - checksum_size,
                                                           TR_LONGEST_RECORD, plain)))
        return false;
    const char *bytes = plain->length ? plain->bytes : "";
    uint32_t checksum = checksum_size ? htobe32(codec_crc32(bytes, plain->length)) : 0;
    if (memcmp(rows->end - checksum_size, &checksum, checksum_size) != 0)
        return window_fail(window, "is damaged: a block has the wrong checksum");
    *rows = (Cursor){ bytes, bytes + plain->length, NULL };
    return true;
}

bool avro_read_block(FileWindow *window, const AvroHeader *header, uint64_t *at, CodecBuffer *plain,
                     uint64_t *count, Cursor *rows)
{
    *at += MARKER_SIZE;
    *count = (uint64_t)read_long(window, at);
    int64_t size = read_long(window, at);
    const char *bytes = size < 0 ? NULL : window_at(window, *at, (uint64_t)size + MARKER_SIZE);
    if (!bytes || memcmp(bytes + size, header->marker, MARKER_SIZE) != 0)
        return window_fail(window, "is damaged: a block does not end in the sync marker");
    *at += (uint64_t)size;
    *rows = (Cursor){ bytes, bytes + size, NULL };
    return !header->codec->codec || decompress(window, header->codec->codec, plain, rows);
}

/* ---- Writing ---- */

void avro_header_make(AvroHeader *header, TrValue schema, const AvroCodec *codec)
{
    *header = (AvroHeader){ .schema = schema, .codec = codec };
    uint64_t state = codec_crc32(schema.as.text, schema.length);
    for (size_t i = 0; i < MARKER_SIZE; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        header->marker[i] = (char)(state >> 56);
    }
}

static void write_long(TrOutput *output, uint64_t number)
{
    char bytes[LONGEST_VARINT];
    tr_write(output, bytes, format_long(bytes, (int64_t)number));
}

static void write_bytes(TrOutput *output, const char *bytes, size_t length)
{
    write_long(output, length);
    tr_write(output, bytes, length);
}

void avro_write_header(TrOutput *output, const AvroHeader *header)
{
    tr_write(output, MAGIC, 4);
    write_long(output, 2);
    write_bytes(output, CODEC_KEY, strlen(CODEC_KEY));
    write_bytes(output, header->codec->name, strlen(header->codec->name));
    write_bytes(output, SCHEMA_KEY, strlen(SCHEMA_KEY));
    write_bytes(output, header->schema.as.text, header->schema.length);
    write_long(output, 0);
    tr_write(output, header->marker, MARKER_SIZE);
}

bool avro_write_block(TrOutput *output, const AvroHeader *header, uint64_t count,
                      const Encoded *rows, CodecBuffer *packed)
{
    const Codec *codec = header->codec->codec;
    const char *plain = rows->length ? rows->bytes : "";
    if (rows->no_memory ||
        (codec && codec_compress_block(codec, plain, rows->length, packed) != CODEC_OK))
        return false;
    size_t length = codec ? packed->length : rows->length;
    write_long(output, count);
    write_long(output, length + (codec == &codec_snappy ? 4 : 0));
    tr_write(output, codec ? packed->bytes : plain, length);
    if (codec == &codec_snappy) {
        uint32_t checksum = htobe32(codec_crc32(plain, rows->length));
        tr_write(output, &checksum, sizeof checksum);
    }
    tr_write(output, header->marker, MARKER_SIZE);
    return true;
}
