/* markers.h - reads files whose blocks are set apart by a sync marker, as Avro's and Hadoop's are.
 *
 * Splits are ranges of bytes. Each starts at the first marker in its range, and follows the file's
 * own lengths until it meets a marker past its range, so every byte is checked by some split. */
#pragma once

#include "common/codecs.h"

#include <trotter/io.h>

enum {
    MARKER_SIZE = 16
};

/* A piece of a file in memory. Set the first two, zero the rest, and free `bytes` at the end. */
typedef struct FileWindow {
    TrCall *call;
    const TrInputFile *file;
    char *bytes;
    size_t capacity;
    size_t length;
    uint64_t offset;
    size_t ahead; /* How much to read at the least. It grows as the window moves on. */
    /* Why the reading stopped, to follow the file's name. The call may have failed already. */
    const char *fault;
} FileWindow;

#define FILE_IS_CUT_OFF "is cut off, or has a damaged length"

/* Keeps the first fault, and returns false. */
bool window_fail(FileWindow *window, const char *fault);

/* These bytes of the file, until the next call. NULL after a fault. */
const char *window_at(FileWindow *window, uint64_t offset, uint64_t length);

/* Whether a block was decompressed. If not, it sets the fault. */
bool window_check_codec(FileWindow *window, CodecResult result);

void markers_add_splits(TrScan *scan, uint64_t first_marker);

/* Where a split's first marker starts. False if it has none, and after a fault. */
bool markers_begin(FileWindow *window, const char *marker, const TrSplit *split, uint64_t *found);

/* Call it with where the split stopped: at a marker past its range, or at the file's end. It is a
 * fault if the next split would start sooner, at data that looks like the marker. */
bool markers_end(FileWindow *window, const char *marker, const TrSplit *split, uint64_t stop);
