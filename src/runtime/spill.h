/* spill.h - a temporary file for what does not fit in memory.
 * The file is made on first use, is private to the user and has no name, so it vanishes however
 * the process ends. Callers allot extents of it and give them back. Safe on all threads. */
#pragma once

#include "base/error.h"
#include "runtime/puncher.h"

typedef struct SpillFile {
    const char *folder;
    Puncher puncher;
    pthread_mutex_t lock; /* Guards the rest; `fd` never changes once an extent is allotted. */
    int fd;
    uint64_t size;
    struct SpillWindow *windows;
    Buffer spares; /* Mapped extents that can be used again. */
} SpillFile;

int temp_file_create(const char *folder, Error *err); /* A file like it for the caller; or -1. */

void spill_open(SpillFile *spill, const char *folder); /* Borrows `folder`. */
void spill_close(SpillFile *spill);

/* Sets aside `size` bytes, which take up no disk until they are written. */
bool spill_allot(SpillFile *spill, uint64_t size, uint64_t *offset, Error *err);

/* The same, for an extent that is to be read through memory: returns its read-only address, which
 * holds until spill_close. Readers call spill_evict on what they have passed. */
const void *spill_allot_mapped(SpillFile *spill, size_t size, uint64_t *offset, Error *err);
/* Takes mapped bytes out of the process's memory. They come back if they are touched again. */
void spill_evict(const void *address, size_t size);

bool spill_write(SpillFile *spill, const void *bytes, size_t size, uint64_t offset, Error *err);
bool spill_read(SpillFile *spill, void *bytes, size_t size, uint64_t offset, Error *err);

/* Frees the disk, soon, under an extent that will not be read again. */
void spill_release(SpillFile *spill, uint64_t offset, uint64_t size);
/* The same for a mapped one. One of SPILL_USUAL_SIZE is kept for the next to be allotted, since
 * writing over cached pages costs less than getting new ones: big-bags at scale 10 in 256 MiB took
 * 12.6 s, against 17.7 s. */
void spill_release_mapped(SpillFile *spill, const void *address, uint64_t offset, size_t size);
#define SPILL_USUAL_SIZE (256 * KIB)
