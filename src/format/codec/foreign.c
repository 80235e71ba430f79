#include "format/codec/foreign.h"

#include "format/codec/codec.h"

#include <stdlib.h>
#include <unistr.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    HEAD_SIZE = 4 << 10,
    TAR_HEADER = 512,
    TAR_CHECKSUM = 148, /* Eight bytes, which count as spaces in the sum. */
};

typedef struct FileHead {
    const uint8_t *bytes;
    size_t length;
    Error *err;
} FileHead;

/* Text may be delimited by NULs or by another control character, but hardly by both. */
static bool is_binary(FileHead head)
{
    bool has_nul = false;
    bool has_control = false;
    for (size_t i = 0; i < size_min(head.length, 256); i++) {
        uint8_t byte = head.bytes[i];
        has_nul |= byte == 0;
        has_control |= byte != 0 && byte < ' ' && !strchr("\t\n\r", byte);
    }
    return has_nul && has_control;
}

/* Each key of the header comes after its length. */
static bool is_avro(FileHead head)
{
    return memmem(head.bytes, head.length, "\26avro.schema", 12) ||
           memmem(head.bytes, head.length, "\24avro.codec", 11) || is_binary(head);
}

/* A digit, then the mark of the end or of a block. After a block's mark and checksum comes an
 * offset into it, whose first byte is small. */
static bool is_bzip2(FileHead head)
{
    const uint8_t *bytes = head.bytes;
    if (head.length < 14 || bytes[3] < '1' || bytes[3] > '9')
        return false;
    return memcmp(bytes + 4, "\x17\x72\x45\x38\x50\x90", 6) == 0 ||
           (memcmp(bytes + 4, "1AY&SY", 6) == 0 && head.length > 14 && bytes[14] < '\t');
}

/* The oldest form has no mark, but every form has a checksum. */
static bool is_tar(FileHead head)
{
    if (head.length < TAR_HEADER || !memchr(head.bytes, 0, TAR_HEADER))
        return false;
    unsigned long sum = 0;
    for (size_t i = 0; i < TAR_HEADER; i++)
        sum += i - TAR_CHECKSUM < 8 ? ' ' : head.bytes[i];
    char digits[9] = { 0 };
    memcpy(digits, head.bytes + TAR_CHECKSUM, 8);
    return strtoul(digits, NULL, 8) == sum;
}

/* Its header is two bytes, such as "x^", so the only proof is that it inflates. */
static bool is_zlib(FileHead head)
{
    const uint8_t *bytes = head.bytes;
    if (head.length < 2 || (bytes[0] & 0x8F) != Z_DEFLATED || (bytes[0] << 8 | bytes[1]) % 31)
        return false;
    z_stream stream = { .next_in = bytes, .avail_in = (uInt)head.length };
    int status = inflateInit(&stream);
    while (status == Z_OK) {
        Bytef discarded[HEAD_SIZE];
        stream.next_out = discarded;
        stream.avail_out = sizeof discarded;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    if (status == Z_MEM_ERROR)
        return error_no_memory(head.err);
    const uint8_t *invalid = u8_check(bytes, head.length);
    bool is_unfinished = status == Z_BUF_ERROR && invalid && invalid < bytes + head.length - 4;
    return status == Z_STREAM_END || (is_unfinished && (bytes[0] == 'x' || is_binary(head)));
}

/* Two lengths under 16 MiB, of which the second is not much the larger; or an empty part. */
static bool is_hadoop_blocks(FileHead head)
{
    if (head.length <= 8)
        return head.length == 4 && load32(head.bytes) == 0;
    size_t plain = __builtin_bswap32(load32(head.bytes));
    size_t packed = __builtin_bswap32(load32(head.bytes + 4));
    bool is_small = plain < MIB; /* Larger lengths can be spelled in letters and NULs. */
    return (is_small || is_binary(head)) && plain > 0 && packed > 0 && packed < 16 * MIB &&
           packed <= plain + plain / 6 + 32 &&
           (head.length == HEAD_SIZE || packed <= head.length - 8);
}

/* pzstd starts with a frame of four bytes that readers skip. */
#define PZSTD_START "\x50\x2A\x4D\x18\4\0\0\0"
#define MARK(bytes) bytes, sizeof(bytes) - 1
#define UNPACK "Unpack it first."
#define DECOMPRESS "Decompress it first."

static const struct Format {
    const char *mark;
    size_t length;
    bool (*confirm)(FileHead head); /* Optional. */
    const char *kind;
    const char *repair;
    const char *extension; /* With which it would be decompressed. */
} formats[] = {
    { MARK(""), is_tar, "a tar archive", UNPACK, NULL },
    { MARK("\xFF\xFE\0\0"), NULL, "UTF-32 text", "Convert it with iconv -f UTF-32 -t UTF-8.",
      NULL },
    { MARK("\0\0\xFE\xFF"), NULL, "UTF-32 text", "Convert it with iconv -f UTF-32 -t UTF-8.",
      NULL },
    { MARK("\xFF\xFE"), NULL, "UTF-16 text", "Convert it with iconv -f UTF-16 -t UTF-8.", NULL },
    { MARK("\xFE\xFF"), NULL, "UTF-16 text", "Convert it with iconv -f UTF-16 -t UTF-8.", NULL },
    { MARK("\x1F\x8B\x08"), NULL, "gzip data", DECOMPRESS, ".gz" },
    { MARK("BZh"), is_bzip2, "bzip2 data", DECOMPRESS, ".bz2" },
    { MARK("\x28\xB5\x2F\xFD"), NULL, "zstd data", DECOMPRESS, ".zst" },
    { MARK(PZSTD_START), NULL, "zstd data", DECOMPRESS, ".zst" },
    { MARK(""), is_zlib, "deflate (zlib) data", DECOMPRESS, ".deflate" },
    { MARK("\xFF\6\0\0sNaPpY"), NULL, "Snappy data", DECOMPRESS, ".snappy" },
    { MARK("\x82SNAPPY\0"), NULL, "Snappy data in snappy-java's framing", DECOMPRESS, NULL },
    { MARK("\x04\x22\x4D\x18"), NULL, "LZ4 data", DECOMPRESS, ".lz4" },
    { MARK("\x02\x21\x4C\x18"), NULL, "LZ4 data in the legacy framing", DECOMPRESS, NULL },
    { MARK("LZ4Block"), is_binary, "LZ4 data in lz4-java's framing", DECOMPRESS, NULL },
    { MARK("\0"), is_hadoop_blocks, "Snappy, LZ4 or LZO data in Hadoop's framing", DECOMPRESS,
      ".snappy or .lz4, if it is one of those" },
    { MARK("\x89LZO\0"), NULL, "LZO data", "Decompress it first, with lzop -d.", NULL },
    { MARK("\xFD\x37zXZ\0"), NULL, "xz data", DECOMPRESS, NULL },
    { MARK("\x1F\x9D\x90"), NULL, "the output of compress", DECOMPRESS, NULL },
    { MARK("7z\xBC\xAF\x27\x1C"), NULL, "a 7z archive", UNPACK, NULL },
    { MARK("PK\3\4"), NULL, "a zip archive or a workbook", "Unpack it, or save the sheet as CSV.",
      NULL },
    { MARK("PAR1\x15"), NULL, "Parquet data", "Load it USING Parquet().", NULL },
    { MARK("Obj\1"), is_avro, "Avro data", "Load it USING Avro().", NULL },
    { MARK("ORC"), is_binary, "ORC data", "Load it USING ORC().", NULL },
    { MARK("SEQ"), is_binary, "a Hadoop SequenceFile", "Load it USING SequenceFileLoader().",
      NULL },
    { MARK("RCF\1"), is_binary, "a Hive RCFile", "Export it as CSV or JSON lines.", NULL },
    { MARK("\1\2\3n\0"), NULL, "BinStorage data", "Load it USING BinStorage.", NULL },
};

static bool refuse(const InputStream *in, const struct Format *format, Error *err)
{
    if (in->codec)
        error_run(err, "\"%s\" is %s inside %s, not UTF-8 text", in->name, format->kind,
                  in->codec->name);
    else
        error_run(err, "\"%s\" is %s, not UTF-8 text", in->name, format->kind);
    if (format->extension && !in->codec)
        return error_hint(err, "End its name with %s, or decompress it first.", format->extension);
    return error_hint(err, "%s", format->repair);
}

bool foreign_refuse(const InputStream *in, const Buffer *start, Error *err)
{
    FileHead head = { (const uint8_t *)start->bytes, size_min(start->length, HEAD_SIZE), err };
    for (const struct Format *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (head.length >= format->length &&
            memcmp(head.bytes, format->mark, format->length) == 0 &&
            (!format->confirm || format->confirm(head)))
            return refuse(in, format, err);
    }
    return !error_failed(err);
}
