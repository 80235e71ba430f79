#include "dictionary.h"

#include <unistd.h>

enum {
    TEXT_PADDING = 32, /* Vector loads may reach this far past a text. */
    WRITE_SIZE = 64 << 10,
};

static bool fail_file(Input *input, const char *verb)
{
    if (!input->failed)
        tr_fail(input->call, "cannot %s a temporary file for a dictionary of \"%s\": %s", verb,
                input->file->name, strerror(errno));
    input->failed = true;
    return false;
}

/* Writes and empties `bytes`, and moves the offset on. */
static void flush(Input *input, const WordStore *store, Bytes *bytes, uint64_t *offset)
{
    if (bytes->failed)
        input_out_of_memory(input);
    for (size_t done = 0; done < bytes->length && !input->failed;) {
        ssize_t written =
            pwrite(store->file, bytes->data + done, bytes->length - done, (off_t)(*offset + done));
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            fail_file(input, "write");
    }
    *offset += bytes->length;
    bytes->length = 0;
}

/* Appends word `number`, which follows `before` bytes of others. */
static bool read_word(Dictionary *dictionary, Decoder *lengths, uint64_t number, uint64_t before,
                      Bytes *words)
{
    uint64_t length = decode_integer(lengths);
    /* The words differ, so only one is empty. */
    if (length > TR_LONGEST_RECORD || number > before + 1)
        return input_damaged(dictionary->stream.input, "a dictionary's lengths are wrong");
    return stream_append(&dictionary->stream, words, length);
}

static void store_rest(Dictionary *dictionary, Decoder *lengths, WordStore *store)
{
    Input *input = dictionary->stream.input;
    if (dictionary->count > UINT32_MAX) {
        input_damaged(input, "a dictionary has too many words");
        return;
    }
    if (!store->has_file)
        store->has_file = (store->file = tr_temp_file(input->call)) >= 0;
    input->failed |= !store->has_file;
    uint64_t next_end = dictionary->offset = store->size;
    store->size += (dictionary->count - dictionary->held + 1) * sizeof(uint64_t);
    uint64_t start = store->size;
    Bytes words = { 0 };
    Bytes ends = { 0 };
    bytes_add(&ends, &start, sizeof start);
    for (uint64_t i = dictionary->held; i < dictionary->count && !input->failed; i++) {
        uint64_t before = dictionary->words.length + store->size - start + words.length;
        if (read_word(dictionary, lengths, i, before, &words))
            bytes_add(&ends, &(uint64_t){ store->size + words.length }, sizeof(uint64_t));
        if (words.length + ends.length >= WRITE_SIZE || i + 1 == dictionary->count) {
            flush(input, store, &words, &store->size);
            flush(input, store, &ends, &next_end);
        }
    }
    bytes_free(&words);
    bytes_free(&ends);
}

void dictionary_read(Dictionary *dictionary, Decoder *lengths, WordStore *store)
{
    Input *input = dictionary->stream.input;
    Bytes *words = &dictionary->words;
    Bytes *ends = &dictionary->ends;
    bytes_add(ends, &(uint64_t){ 0 }, sizeof(uint64_t));
    while (dictionary->held < dictionary->count && words->length + ends->length < store->room &&
           !input->failed &&
           read_word(dictionary, lengths, dictionary->held++, words->length, words))
        bytes_add(ends, &(uint64_t){ words->length }, sizeof(uint64_t));
    size_t used = words->length + ends->length;
    store->room -= used < store->room ? used : store->room;
    if (!bytes_reserve(words, TEXT_PADDING) || ends->failed)
        input_out_of_memory(input);
    if (dictionary->held < dictionary->count && !input->failed)
        store_rest(dictionary, lengths, store);
    stream_close(&dictionary->stream);
    stream_close(&lengths->stream);
}

void dictionary_free(Dictionary *dictionary)
{
    stream_close(&dictionary->stream);
    bytes_free(&dictionary->words);
    bytes_free(&dictionary->ends);
}

void word_store_close(WordStore *store)
{
    if (store->has_file)
        close(store->file);
    store->has_file = false;
}

static bool fetch(Input *input, const WordStore *store, void *bytes, size_t length, uint64_t offset)
{
    errno = EIO;
    return pread(store->file, bytes, length, (off_t)offset) == (ssize_t)length ||
           fail_file(input, "read");
}

TrValue dictionary_fetch(const Dictionary *dictionary, const WordStore *store, uint64_t number,
                         TrType type)
{
    Input *input = dictionary->stream.input;
    uint64_t ends[2];
    if (!fetch(input, store, ends, sizeof ends,
               dictionary->offset + (number - dictionary->held) * sizeof *ends))
        return tr_null();
    size_t length = ends[1] - ends[0];
    char *text = input_array(input, length + TEXT_PADDING, 1);
    return text && fetch(input, store, text, length, ends[0])
               ? (TrValue){ .type = type, .length = (uint32_t)length, .as.text = text }
               : tr_null();
}
