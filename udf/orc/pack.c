#include "pack.h"

#include "encode.h"
#include "statistics.h"

#include <endian.h>

#define HOUR_MILLIS INT64_C(3600000)

enum {
    MOST_HOURS_EAST = 14,
    DICTIONARY_TRIAL = 10000, /* So many values show whether a dictionary will pay. */
};

typedef struct Word {
    TrValue text;
    size_t first_seen; /* Its number before the words are sorted. */
} Word;

uint64_t pack_bytes(Packer *packer, Bytes *bytes)
{
    const Codec *codec = codec_of(packer->settings->compression);
    size_t chunk_size = packer->settings->chunk_size;
    uint64_t before = packer->written;
    packer->failed |= bytes->failed;
    for (size_t at = 0; at < bytes->length && !packer->failed; at += chunk_size) {
        const void *chunk = bytes->data + at;
        size_t length = bytes->length - at < chunk_size ? bytes->length - at : chunk_size;
        if (codec) {
            packer->failed = codec_compress_block(codec, chunk, length, &packer->chunk) != CODEC_OK;
            bool shrank = !packer->failed && packer->chunk.length < length;
            chunk = shrank ? packer->chunk.bytes : chunk;
            length = shrank ? packer->chunk.length : length;
            uint32_t header = htole32((uint32_t)length << 1 | !shrank);
            tr_write(packer->output, &header, CHUNK_HEADER);
            packer->written += CHUNK_HEADER;
        }
        tr_write(packer->output, chunk, length);
        packer->written += length;
    }
    bytes->length = 0;
    return packer->written - before;
}

static void end_stream(Packer *packer, const Gathered *column, StreamKind kind)
{
    Bytes listed = { 0 };
    put_number(&listed, LISTED_KIND, kind);
    put_number(&listed, LISTED_COLUMN, column->id);
    put_number(&listed, LISTED_LENGTH, pack_bytes(packer, &packer->stream));
    put_message(&packer->footer, STRIPE_FOOTER_STREAM, &listed);
}

static void pack_integers(Packer *packer, const Gathered *column, StreamKind kind,
                          const int64_t *numbers, size_t count, bool is_signed)
{
    encode_integers(&packer->stream, numbers, count, is_signed, packer->settings->v2);
    end_stream(packer, column, kind);
}

static void *new_array(Packer *packer, size_t count, size_t size)
{
    void *array = calloc(count + 1, size);
    packer->failed |= !array;
    return array;
}

/* Numbers the texts by their words. Gives the number of words, or 0 if over half are distinct. */
static size_t find_words(Packer *packer, const TrValue *texts, size_t count, Word *words,
                         int64_t *numbers)
{
    size_t mask = 1;
    while (mask < count)
        mask = 2 * mask + 1;
    uint32_t *slots = count < UINT32_MAX ? new_array(packer, mask, sizeof *slots) : NULL;
    size_t found = 0;
    for (size_t i = 0; slots && i < count; i++) {
        size_t at = hash_text(texts[i].as.text, texts[i].length) & mask;
        while (slots[at] && !same_text(words[slots[at] - 1].text, texts[i]))
            at = (at + 1) & mask;
        if (!slots[at]) {
            words[found] = (Word){ texts[i], found };
            slots[at] = (uint32_t)++found;
        }
        numbers[i] = slots[at] - 1;
        if (found > count / 2 || (i == DICTIONARY_TRIAL && found > i / 10 * 9)) {
            found = 0;
            break;
        }
    }
    free(slots);
    return found;
}

static int compare_words(const void *a, const void *b)
{
    TrValue x = ((const Word *)a)->text;
    TrValue y = ((const Word *)b)->text;
    return compare_texts(x.as.text, x.length, y.as.text, y.length);
}

static void pack_dictionary(Packer *packer, const Gathered *column, Word *words, size_t word_count,
                            int64_t *numbers)
{
    size_t count = column->rows - column->nulls;
    int64_t *places = new_array(packer, word_count, sizeof *places);
    if (!places)
        return;
    qsort(words, word_count, sizeof *words, compare_words);
    for (size_t i = 0; i < word_count; i++)
        places[words[i].first_seen] = (int64_t)i;
    for (size_t i = 0; i < count; i++)
        numbers[i] = places[numbers[i]];
    free(places);
    pack_integers(packer, column, STREAM_DATA, numbers, count, false);
    for (size_t i = 0; i < word_count; i++) {
        bytes_add(&packer->stream, words[i].text.as.text, words[i].text.length);
        numbers[i] = words[i].text.length;
    }
    end_stream(packer, column, STREAM_DICTIONARY);
    pack_integers(packer, column, STREAM_LENGTH, numbers, word_count, false);
}

/* Gives the size of the dictionary, or 0 for none. */
static size_t pack_texts(Packer *packer, const Gathered *column, size_t count)
{
    const TrValue *texts = (const TrValue *)column->values.data;
    int64_t *numbers = new_array(packer, count, sizeof *numbers);
    Word *words = column->kind == KIND_STRING ? new_array(packer, count / 2, sizeof *words) : NULL;
    size_t word_count = numbers && words ? find_words(packer, texts, count, words, numbers) : 0;
    if (word_count) {
        pack_dictionary(packer, column, words, word_count, numbers);
    } else if (numbers) {
        for (size_t i = 0; i < count; i++) {
            bytes_add(&packer->stream, texts[i].as.text, texts[i].length);
            numbers[i] = texts[i].length;
        }
        end_stream(packer, column, STREAM_DATA);
        pack_integers(packer, column, STREAM_LENGTH, numbers, count, false);
    }
    free(words);
    free(numbers);
    return word_count;
}

static void pack_reals(Packer *packer, const Gathered *column, size_t count)
{
    const double *reals = (const double *)column->values.data;
    for (size_t i = 0; column->kind == KIND_FLOAT && i < count; i++) {
        union {
            float real;
            uint32_t bits;
        } number = { (float)reals[i] };
        bytes_add(&packer->stream, &(uint32_t){ htole32(number.bits) }, sizeof number);
    }
    for (size_t i = 0; column->kind == KIND_DOUBLE && i < count; i++) {
        union {
            double real;
            uint64_t bits;
        } number = { reals[i] };
        bytes_add(&packer->stream, &(uint64_t){ htole64(number.bits) }, sizeof number);
    }
    end_stream(packer, column, STREAM_DATA);
}

static void pack_decimals(Packer *packer, const Gathered *column, size_t count)
{
    const Unscaled *numbers = (const Unscaled *)column->values.data;
    int64_t *scales = new_array(packer, count, sizeof *scales);
    for (size_t i = 0; scales && i < count; i++) {
        put_varint(&packer->stream,
                   (unsigned __int128)numbers[i] << 1 ^ (unsigned __int128)(numbers[i] >> 127));
        scales[i] = column->type == TR_BIGDECIMAL ? STORED_SCALE : 0;
    }
    end_stream(packer, column, STREAM_DATA);
    pack_integers(packer, column, STREAM_SECONDARY, scales, scales ? count : 0, true);
    free(scales);
}

void pack_zone(Packer *packer, const Gathered *root)
{
    unsigned unfit = 0; /* A bit for each number of hours east. */
    for (const Gathered *column = root; column; column = column->next) {
        const int64_t *millis = (const int64_t *)column->values.data;
        size_t count = column->kind == KIND_TIMESTAMP ? column->values.length / sizeof *millis : 0;
        for (size_t i = 0; i < count; i++) {
            if (millis[i] > -1000 && millis[i] < MOST_HOURS_EAST * HOUR_MILLIS &&
                (millis[i] + 999) % HOUR_MILLIS < 999)
                unfit |= 1U << (millis[i] + 999) / HOUR_MILLIS;
        }
    }
    packer->hours_east = __builtin_ctz(~unfit) % (MOST_HOURS_EAST + 1);
    char zone[24] = "GMT";
    if (packer->hours_east)
        snprintf(zone, sizeof zone, "Etc/GMT-%d", packer->hours_east);
    put_string(&packer->footer, STRIPE_FOOTER_ZONE, zone, strlen(zone));
}

/* Readers take a second off an instant before 1970 that has milliseconds. Where no zone was fit,
 * one in the last second of 1969 gets a negative fraction, which Arrow reads. */
static void pack_timestamps(Packer *packer, const Gathered *column, size_t count)
{
    int64_t *seconds = (int64_t *)column->values.data;
    int64_t *nanos = new_array(packer, count, sizeof *nanos);
    if (!nanos)
        return;
    for (size_t i = 0; i < count; i++) {
        int64_t instant =
            (int64_t)((uint64_t)seconds[i] - (uint64_t)(packer->hours_east * HOUR_MILLIS));
        int64_t whole = instant / 1000;
        int64_t millis = instant % 1000;
        millis += millis < 0 && whole < 0 ? 1000 : 0;
        nanos[i] = millis ? millis * 8 + 5 : 0; /* The 5 stands for six zeros. */
        seconds[i] = whole - (TIMESTAMP_EPOCH - packer->hours_east * HOUR_MILLIS / 1000);
    }
    pack_integers(packer, column, STREAM_DATA, seconds, count, true);
    pack_integers(packer, column, STREAM_SECONDARY, nanos, count, false);
    free(nanos);
}

void pack_column(Packer *packer, Gathered *column)
{
    size_t count = column->rows - column->nulls;
    Kind kind = column->kind;
    if (column->nulls) {
        encode_booleans(&packer->stream, column->present.data, column->rows);
        end_stream(packer, column, STREAM_PRESENT);
    }
    size_t word_count = 0;
    bool has_integers = false;
    if (kind == KIND_BOOLEAN) {
        encode_booleans(&packer->stream, column->values.data, count);
        end_stream(packer, column, STREAM_DATA);
    } else if (kind == KIND_FLOAT || kind == KIND_DOUBLE) {
        pack_reals(packer, column, count);
    } else if (kind != KIND_STRUCT) {
        has_integers = true;
        if (kind == KIND_STRING || kind == KIND_BINARY)
            word_count = pack_texts(packer, column, count);
        else if (kind == KIND_DECIMAL)
            pack_decimals(packer, column, count);
        else if (kind == KIND_TIMESTAMP)
            pack_timestamps(packer, column, count);
        else
            pack_integers(packer, column, column->count ? STREAM_LENGTH : STREAM_DATA,
                          (const int64_t *)column->values.data, count, !column->count);
    }
    Bytes encoding = { 0 };
    put_number(&encoding, ENCODING_KIND,
               (has_integers && packer->settings->v2 ? ENCODING_V2 : 0) |
                   (word_count ? ENCODING_DICTIONARY : 0));
    if (word_count)
        put_number(&encoding, ENCODING_DICTIONARY_SIZE, word_count);
    put_message(&packer->footer, STRIPE_FOOTER_ENCODING, &encoding);
}

bool pack_end(TrCall *call, Packer *packer)
{
    free(packer->chunk.bytes);
    bytes_free(&packer->stream);
    bytes_free(&packer->footer);
    if (packer->failed)
        tr_fail(call, "out of memory");
    return !packer->failed;
}
