/* dictionary.h - the words of a column's dictionary, by number.
 * A stripe's dictionaries share an allowance of memory. Words past it go to a temporary file, and
 * are read from there each time that they are used. */
#pragma once

#include "decode.h"

/* What a stripe's dictionaries share. Set `room`, and zero the rest. */
typedef struct WordStore {
    size_t room; /* Bytes of memory that are left. */
    bool has_file;
    int file;
    uint64_t size; /* Of the file. */
} WordStore;

typedef struct Dictionary {
    Stream stream;
    uint64_t count;
    uint64_t held; /* The first so many are in memory. */
    Bytes words;
    Bytes ends;      /* A uint64_t for each, after a 0. */
    uint64_t offset; /* Where the file has the ends of the others, after the first one's start. */
} Dictionary;

/* Reads all the words, and closes both streams. */
void dictionary_read(Dictionary *dictionary, Decoder *lengths, WordStore *store);
void dictionary_free(Dictionary *dictionary);
void word_store_close(WordStore *store);

/* A word that is not held, from tr_alloc; null after a failure. */
TrValue dictionary_fetch(const Dictionary *dictionary, const WordStore *store, uint64_t number,
                         TrType type);

/* A word that is held. It lasts as long as the dictionary. */
static inline TrValue dictionary_word(const Dictionary *dictionary, uint64_t number, TrType type)
{
    const uint64_t *ends = (const uint64_t *)dictionary->ends.data + number;
    return (TrValue){ .type = type,
                      .length = (uint32_t)(ends[1] - ends[0]),
                      .as.text = (const char *)dictionary->words.data + ends[0] };
}
