/* bzip2.c - reads bzip2 on all threads.
 *
 *     "BZh9"  BLOCK crc data...  BLOCK crc data...  END crc  padding    "BZh9"  BLOCK ...
 *
 * BLOCK and END are 48-bit marks at any bit position, and each block decodes without the others.
 * The file is cut into pieces at the marks. A piece is shifted onto a byte boundary behind a header
 * of its own, and given to libbz2 on a thread of its own. The reader takes the results in order.
 *
 * A mark can also turn up by chance inside a block. Then the piece before it gives no output, and
 * is joined to the next and tried again. The CRC after END covers the blocks' CRCs, so a lost block
 * cannot go unnoticed. */
#include "base/pages.h"
#include "base/threads.h"
#include "format/codec/codec.h"

#include <bzlib.h>
#include <semaphore.h>
#include <stdlib.h>

#define BLOCK_MARK UINT64_C(0x314159265359)
#define END_MARK UINT64_C(0x177245385090)

#define HUGE_PAGE (2 * MIB)
#define TABLE_ROOM (4 * HUGE_PAGE) /* Holds two whole huge pages past its first. */

enum {
    MARK_BITS = 48,
    CRC_BITS = 32,
    HEADER_SIZE = 4,
    BLOCK_UNIT = 100000, /* The digit in the header counts these. */
    PACKED_READ = 64 << 10,
    LONGEST_PIECE = 3 << 20, /* 900,000 codes of at most 20 bits, and their tables. */
    MOST_JOINS = 16,
    /* Runs can make a block swell to 45 MB. The reader itself unpacks what lies past this. */
    UNPACKED_AHEAD = 1280 << 10,
    MEMORY_PER_PIECE = 64 << 20, /* Of the budget, for each piece in flight; it takes about 6 MB. */
    MOST_PIECES = 64,
};

typedef struct Bzip2Piece {
    Buffer packed;    /* From the byte that holds the mark's first bit. */
    size_t first_bit; /* Below 8. */
    size_t bits;
    bool last; /* It ends with the file, not at a mark. */
    Buffer input;
    bz_stream stream;
    char *table_room;
    int status; /* libbz2's. */
    Buffer output;
    size_t taken; /* Of `output`. */
    pthread_t thread;
    bool running;
    sem_t *cores; /* The reader's. */
} Bzip2Piece;

typedef struct Bzip2Reader {
    Buffer window; /* Read, and not yet given to a piece. */
    size_t first_bit;
    bool started;   /* The first header has been checked. */
    bool exhausted; /* The window holds the end of the file. */
    bool all_cut;
    bool head_ready; /* The oldest piece is a block whose output is being taken. */
    uint32_t crc;
    /* Bit s is set where a byte can be the second, or the third, of a mark that starts s bits in.
     */
    uint8_t second[256];
    uint8_t third[256];
    sem_t cores; /* One piece more than there are threads is ready, but it waits for a core. */
    size_t head;
    size_t count;
    size_t capacity;
    Bzip2Piece pieces[]; /* A ring. */
} Bzip2Reader;

/* Up to 56 bits. It relies on the slack after a Buffer. */
static uint64_t bits_at(const Buffer *buffer, size_t bit, size_t count)
{
    return __builtin_bswap64(load64(buffer->bytes + bit / 8)) << bit % 8 >> (64 - count);
}

static bool is_header(const char *bytes)
{
    return memcmp(bytes, "BZh", 3) == 0 && bytes[3] >= '1' && bytes[3] <= '9';
}

static bool starts_with(const Bzip2Piece *piece, uint64_t mark)
{
    return piece->bits >= MARK_BITS && bits_at(&piece->packed, piece->first_bit, MARK_BITS) == mark;
}

/* ---- Unpacking one piece ---- */

/* libbz2 spends its time chasing links at random through one table of 3.6 MB. Huge pages make that
 * cheaper, and the piece keeps them for its next block. */
static void *allocate(void *opaque, int count, int size)
{
    Bzip2Piece *piece = opaque;
    size_t bytes = (size_t)count * (size_t)size;
    if (bytes < HUGE_PAGE || bytes > 2 * HUGE_PAGE)
        return malloc(bytes);
    if (!piece->table_room && !(piece->table_room = pages_alloc(TABLE_ROOM)))
        return NULL;
    return piece->table_room + HUGE_PAGE + -(uintptr_t)piece->table_room % HUGE_PAGE;
}

static void release(void *opaque, void *memory)
{
    const Bzip2Piece *piece = opaque;
    if (!piece->table_room || (uintptr_t)memory - (uintptr_t)piece->table_room >= TABLE_ROOM)
        free(memory);
}

static void unpack_more(Bzip2Piece *piece)
{
    piece->output.length = piece->taken = 0;
    piece->stream.next_out = buffer_reserve(&piece->output, UNPACKED_AHEAD);
    piece->stream.avail_out = UNPACKED_AHEAD;
    piece->status = piece->stream.next_out ? BZ2_bzDecompress(&piece->stream) : BZ_MEM_ERROR;
    piece->output.length = UNPACKED_AHEAD - piece->stream.avail_out;
}

/* libbz2 gives a block's bytes and checks their CRC before it asks for the next mark, so the input
 * needs no trailer. */
static void unpack_piece(Bzip2Piece *piece)
{
    size_t length = (piece->bits + 7) / 8;
    piece->input.length = 0;
    buffer_add_text(&piece->input, "BZh9");
    char *aligned = buffer_reserve(&piece->input, length);
    BZ2_bzDecompressEnd(&piece->stream);
    piece->stream = (bz_stream){ .bzalloc = allocate, .bzfree = release, .opaque = piece };
    piece->status = aligned ? BZ2_bzDecompressInit(&piece->stream, 0, 0) : BZ_MEM_ERROR;
    if (piece->status != BZ_OK)
        return;
    for (size_t at = 0; at < length; at += 7) {
        uint64_t bits = bits_at(&piece->packed, piece->first_bit + 8 * at, 56);
        store64(aligned + at, __builtin_bswap64(bits << 8));
    }
    piece->stream.next_in = piece->input.bytes;
    piece->stream.avail_in = (unsigned)(HEADER_SIZE + length);
    unpack_more(piece);
}

static void *run_piece(void *argument)
{
    Bzip2Piece *piece = argument;
    while (sem_wait(piece->cores) != 0)
        continue;
    unpack_piece(piece);
    sem_post(piece->cores);
    return NULL;
}

/* False if it had no thread. */
static bool await_piece(Bzip2Piece *piece)
{
    bool ran = piece->running;
    if (ran)
        pthread_join(piece->thread, NULL);
    piece->running = false;
    return ran;
}

/* ---- Cutting the file into pieces ---- */

static bool read_more(InputStream *in, Error *err)
{
    Bzip2Reader *reader = in->state;
    char *room = buffer_reserve(&reader->window, PACKED_READ);
    if (!room)
        return error_no_memory(err);
    ssize_t got = input_stream_read_raw(in, room, PACKED_READ, err);
    reader->window.length += got > 0 ? (size_t)got : 0;
    reader->exhausted = got < PACKED_READ;
    return got >= 0;
}

/* The first mark that starts in byte `*from` or later and lies wholly in the window, or 0. */
static size_t find_mark(const Bzip2Reader *reader, size_t *from)
{
    const Buffer *window = &reader->window;
    const uint8_t *bytes = (const uint8_t *)window->bytes;
    size_t span = MARK_BITS / 8 + !reader->exhausted;
    size_t at = *from;
    for (; at + span <= window->length; at++) {
        unsigned shifts = reader->second[bytes[at + 1]] & reader->third[bytes[at + 2]];
        for (; shifts; shifts &= shifts - 1) {
            size_t bit = 8 * at + (size_t)__builtin_ctz(shifts);
            uint64_t mark = bits_at(window, bit, MARK_BITS);
            if ((mark == BLOCK_MARK || mark == END_MARK) && bit + MARK_BITS <= 8 * window->length)
                return bit;
        }
    }
    *from = at;
    return 0;
}

static bool cut_piece(InputStream *in, Bzip2Piece *piece, Error *err)
{
    Bzip2Reader *reader = in->state;
    Buffer *window = &reader->window;
    size_t from = reader->first_bit / 8 + 1;
    size_t end;
    while (!(end = find_mark(reader, &from)) && !reader->exhausted) {
        if (window->length > LONGEST_PIECE)
            return codec_corrupt(in, "a block has no end", err) >= 0;
        if (!read_more(in, err))
            return false;
    }
    reader->all_cut = piece->last = end == 0;
    end = piece->last ? 8 * window->length : end;
    size_t start = reader->first_bit / 8;
    piece->packed.length = 0;
    buffer_add(&piece->packed, window->bytes + start,
               size_min(end / 8 + 1, window->length) - start);
    piece->first_bit = reader->first_bit % 8;
    piece->bits = end - reader->first_bit;
    window->length -= end / 8;
    memmove(window->bytes, window->bytes + end / 8, window->length);
    reader->first_bit = end % 8;
    return !piece->packed.failed || error_no_memory(err);
}

static Bzip2Piece *piece_at(Bzip2Reader *reader, size_t index)
{
    return &reader->pieces[(reader->head + index) % reader->capacity];
}

static void drop_head(Bzip2Reader *reader)
{
    reader->head = (reader->head + 1) % reader->capacity;
    reader->count--;
    reader->head_ready = false;
}

static bool fill_ring(InputStream *in, Error *err)
{
    Bzip2Reader *reader = in->state;
    while (reader->count < reader->capacity && !reader->all_cut) {
        Bzip2Piece *piece = piece_at(reader, reader->count);
        if (!cut_piece(in, piece, err))
            return false;
        reader->count++;
        /* A ring of two is for one thread; the second piece is there only to be joined. */
        if (reader->capacity > 2 && starts_with(piece, BLOCK_MARK))
            piece->running = thread_start(&piece->thread, run_piece, piece);
    }
    return true;
}

/* ---- Taking the pieces in order ---- */

/* The mark between the two oldest pieces was none. They become one. */
static bool join_pieces(InputStream *in, Error *err)
{
    Bzip2Reader *reader = in->state;
    Bzip2Piece *first = piece_at(reader, 0);
    Bzip2Piece *second = piece_at(reader, 1);
    await_piece(second);
    first->packed.length = (first->first_bit + first->bits) / 8;
    buffer_add(&first->packed, second->packed.bytes, second->packed.length);
    Buffer joined = first->packed;
    first->packed = second->packed;
    second->packed = joined;
    second->first_bit = first->first_bit;
    second->bits += first->bits;
    drop_head(reader);
    return joined.failed ? error_no_memory(err) : fill_ring(in, err);
}

static bool check_status(InputStream *in, const Bzip2Piece *piece, Error *err)
{
    if (piece->status == BZ_MEM_ERROR)
        return error_no_memory(err);
    return piece->status == BZ_OK || codec_corrupt(in, "a block is damaged", err) >= 0;
}

static bool take_block(InputStream *in, Error *err)
{
    Bzip2Reader *reader = in->state;
    for (size_t joins = 0; joins <= MOST_JOINS; joins++) {
        Bzip2Piece *piece = piece_at(reader, 0);
        if (piece->last)
            return codec_cut_off(in, err) >= 0;
        if (!await_piece(piece))
            unpack_piece(piece);
        if (!check_status(in, piece, err))
            return false;
        if (piece->output.length > 0) {
            uint64_t crc = bits_at(&piece->packed, piece->first_bit + MARK_BITS, CRC_BITS);
            reader->crc = (reader->crc << 1 | reader->crc >> 31) ^ (uint32_t)crc;
            reader->head_ready = true;
            return true;
        }
        if (!join_pieces(in, err))
            return false;
    }
    return codec_corrupt(in, "a block has no end", err) >= 0;
}

/* After the CRC comes the next stream's header, or the end of the file, perhaps after zeros. */
static bool take_stream_end(InputStream *in, const Bzip2Piece *piece, Error *err)
{
    Bzip2Reader *reader = in->state;
    if (piece->bits < MARK_BITS + CRC_BITS)
        return codec_cut_off(in, err) >= 0;
    if (!starts_with(piece, END_MARK))
        return codec_corrupt(in, "a block is damaged", err) >= 0;
    if (bits_at(&piece->packed, piece->first_bit + MARK_BITS, CRC_BITS) != reader->crc)
        return codec_corrupt(in, "its checksum is wrong", err) >= 0;
    size_t at = (piece->first_bit + MARK_BITS + CRC_BITS + 7) / 8;
    size_t end = (piece->first_bit + piece->bits) / 8;
    while (at < end && piece->packed.bytes[at] == 0)
        at++;
    if (piece->last ? at != end : at + HEADER_SIZE != end || !is_header(piece->packed.bytes + at))
        return codec_corrupt(in, "other bytes follow a stream", err) >= 0;
    reader->crc = 0;
    drop_head(reader);
    return true;
}

static bool start(InputStream *in, Error *err)
{
    Bzip2Reader *reader = in->state;
    reader->started = true;
    if (!read_more(in, err))
        return false;
    reader->all_cut = reader->window.length == 0;
    reader->first_bit = (size_t)8 * HEADER_SIZE;
    if (reader->all_cut ||
        (reader->window.length >= HEADER_SIZE && is_header(reader->window.bytes)))
        return true;
    return codec_corrupt(in, "its header is wrong", err) >= 0;
}

/* One step towards more output. */
static bool advance(InputStream *in, Error *err)
{
    Bzip2Reader *reader = in->state;
    Bzip2Piece *piece = piece_at(reader, 0);
    if (!reader->head_ready)
        return starts_with(piece, BLOCK_MARK) ? take_block(in, err)
                                              : take_stream_end(in, piece, err);
    if (piece->output.length < UNPACKED_AHEAD) {
        drop_head(reader);
        return true;
    }
    unpack_more(piece);
    return check_status(in, piece, err);
}

static ssize_t bzip2_read(InputStream *in, char *bytes, size_t length, Error *err)
{
    Bzip2Reader *reader = in->state;
    if (!reader->started && !start(in, err))
        return -1;
    size_t done = 0;
    while (done < length && fill_ring(in, err) && reader->count > 0) {
        Bzip2Piece *piece = piece_at(reader, 0);
        size_t left = reader->head_ready ? piece->output.length - piece->taken : 0;
        size_t taken = size_min(left, length - done);
        if (taken > 0) {
            memcpy(bytes + done, piece->output.bytes + piece->taken, taken);
            piece->taken += taken;
            done += taken;
        } else if (!advance(in, err)) {
            return -1;
        }
    }
    return error_failed(err) ? -1 : (ssize_t)done;
}

static void *bzip2_open(const Settings *settings)
{
    size_t affordable = size_min(2 + settings->memory / MEMORY_PER_PIECE, MOST_PIECES);
    size_t capacity = size_min(settings->threads, affordable) + 1;
    Bzip2Reader *reader = calloc(1, sizeof *reader + capacity * sizeof(Bzip2Piece));
    if (!reader)
        return NULL;
    reader->capacity = capacity;
    sem_init(&reader->cores, 0, (unsigned)capacity - 1);
    for (size_t i = 0; i < capacity; i++)
        reader->pieces[i].cores = &reader->cores;
    for (unsigned shift = 0; shift < 8; shift++) {
        for (int kind = 0; kind < 2; kind++) {
            uint64_t mark = kind ? END_MARK : BLOCK_MARK;
            reader->second[(uint8_t)(mark >> (32 + shift))] |= 1U << shift;
            reader->third[(uint8_t)(mark >> (24 + shift))] |= 1U << shift;
        }
    }
    return reader;
}

static void bzip2_close(void *state)
{
    Bzip2Reader *reader = state;
    for (size_t i = 0; i < reader->capacity; i++) {
        Bzip2Piece *piece = &reader->pieces[i];
        await_piece(piece);
        BZ2_bzDecompressEnd(&piece->stream);
        pages_free(piece->table_room, TABLE_ROOM);
        buffer_free(&piece->packed);
        buffer_free(&piece->input);
        buffer_free(&piece->output);
    }
    sem_destroy(&reader->cores);
    buffer_free(&reader->window);
    free(reader);
}

static bool bzip2_compress(Buffer *out, const char *bytes, size_t length)
{
    unsigned room = (unsigned)(length + length / 100 + 600); /* The bound in libbz2's manual. */
    char *packed = buffer_reserve(out, room);
    int units = (int)size_min(length / BLOCK_UNIT + 1, 9);
    if (!packed || BZ2_bzBuffToBuffCompress(packed, &room, (char *)bytes, (unsigned)length, units,
                                            0, 0) != BZ_OK)
        return false;
    out->length += room;
    return true;
}

const Codec bzip2_codec = {
    .name = "bzip2",
    .extension = ".bz2",
    .class_name = "BZip2Codec",
    .longest_stream = 16 * MIB,
    .compress = bzip2_compress,
    .open = bzip2_open,
    .read = bzip2_read,
    .close = bzip2_close,
};
