/* read_ahead.h - fetches the next ranges of a scan's files while the earlier ones are worked on,
 * where a file system's reads are slow to start.
 *
 * Each fetch is of one range or a few, and has a thread of its own, and taking one starts more. A
 * fetch that fails is forgotten: the reader then asks for those bytes itself, and reports what it
 * meets. One thread at a time uses a ReadAhead, and one a RangeCursor. */
#pragma once

#include "fs/paths.h"

typedef struct FetchedRange FetchedRange;

/* Its owner fills in the first two members, which it lends. */
typedef struct ReadAhead {
    const InputFiles *files;
    const Settings *settings;
    FetchedRange *first; /* Those that have been started and not taken, in order. */
    FetchedRange *last;
    size_t count;
    size_t room; /* Their bytes of memory. */
    size_t started;
    size_t taken;
    const InputFile *next_file;
    uint64_t next_offset;
    FetchedRange *_Atomic spare; /* The last that was released, whose pages serve the next. */
    bool has_stopped;
} ReadAhead;

/* The range that a reader has in hand. A zeroed one has none. */
typedef struct RangeCursor {
    ReadAhead *ahead; /* If it is set, reading past the range takes the next of `file`. */
    const InputFile *file;
    FetchedRange *range;
    FetchedRange *before; /* Its neighbours, which other cursors share. */
    FetchedRange *after;
} RangeCursor;

/* The ranges of a file have this length, and the first starts at file->from. */
size_t input_range_size(const InputFile *file, const Settings *settings);

/* Gives `to` the range at `offset` of from->file, without waiting. It can also read the byte before
 * that and some after, so that the lines at its ends can be found. */
void cursor_hand_over(RangeCursor *from, uint64_t offset, RangeCursor *to);
/* Copies as many of these bytes as have been fetched, from the first. */
size_t cursor_read(RangeCursor *cursor, char *bytes, size_t length, uint64_t offset);
void cursor_release(RangeCursor *cursor);
void read_ahead_stop(ReadAhead *ahead); /* No cursor may be in use. */
