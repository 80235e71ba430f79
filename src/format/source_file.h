/* source_file.h - an input file as a source sees it, and the listing that its schema comes from.
 * A SourceFile is opened when it is first read, and belongs to one thread at a time. */
#pragma once

#include "format/chunk.h"
#include "format/spec.h"

typedef struct SourceFile {
    TrInputFile public; /* First, so that a source's TrInputFile is its SourceFile. */
    InputFile *listed;
    const LoadSpec *spec;
    const Settings *settings;
    bool is_open;
    InputStream raw; /* All its bytes as they are stored, once it is open. */
    Chunker stream;  /* For source_file_next_chunk; in use while stream.file is set. */
    Buffer held;     /* The Chunks of a pipe that were visited, and cannot be read again. */
    size_t taken;    /* How many of them have been handed on. */
    Call *measurer;  /* Runs the source's `measure` for `stream`. */
} SourceFile;

SourceFile source_file(const LoadSpec *spec, InputFile *listed, const Settings *settings);
bool source_file_open(SourceFile *file, Error *err);
void source_file_adopt(SourceFile *file, OpenFile opened);
bool source_file_check(SourceFile *file, Error *err); /* Fails if it has changed meanwhile. */
void source_file_close(SourceFile *file);             /* Accepts a zeroed one, and zeroes it. */

/* Cuts up the bytes from `start` to `end` of an open file, as they are stored. */
Chunker source_file_range(const SourceFile *file, uint64_t start, uint64_t end);
/* Reads on through the whole file, decompressed. False at its end and on failure. */
bool source_file_next_chunk(SourceFile *file, Chunk *chunk, Context *context);

/* The files in /proc say that they are empty, so a size of 0 is not trusted. */
static inline bool input_file_has_size(const InputFile *file)
{
    return file->regular && file->size > 0;
}

typedef struct SourceListing {
    TrListing public; /* First, so that a source's TrListing is its SourceListing. */
    const LoadSpec *spec;
    Call *call;
    GuardedArena scratch;
    bool is_listed;
    InputFiles files;
    SourceFile file; /* The one that was asked for last. */
} SourceListing;

/* `first` is what paths_first gave. */
SourceListing source_listing(const LoadSpec *spec, const char *first, Call *call);
void source_listing_free(SourceListing *listing);
