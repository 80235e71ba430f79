#include "runtime/spill.h"

#include "base/file.h"
#include "base/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Extents start on a page of any common size, so releasing one never touches its neighbour. */
#define ALIGNMENT (64 * KIB)
/* A page fault maps the pages around it too, so eviction reaches this far to either side, and a
 * window keeps as much unused at each end. */
#define MARGIN (64 * KIB)
/* Newer kernels map a whole folio of up to this size, and so bring back what a reader has passed.
 */
#define MARGIN_BEHIND (2 * MIB)
#define FIRST_WINDOW (16 * MIB)
#define LARGEST_WINDOW (1024 * MIB)

/* A mapped part of the file, from which spill_allot_mapped serves. */
typedef struct SpillWindow {
    struct SpillWindow *older;
    char *address;
    uint64_t offset;
    size_t size;
    size_t used;
} Window;

typedef struct MappedExtent {
    const void *address;
    uint64_t offset;
} MappedExtent;

void spill_open(SpillFile *spill, const char *folder)
{
    *spill = (SpillFile){
        .folder = folder, .puncher = PUNCHER_IDLE, .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1
    };
}

void spill_close(SpillFile *spill)
{
    puncher_stop(&spill->puncher);
    while (spill->windows) {
        Window *window = spill->windows;
        spill->windows = window->older;
        munmap(window->address, window->size);
        free(window);
    }
    if (spill->fd >= 0)
        close(spill->fd);
    buffer_free(&spill->spares);
}

static bool fail(const char *folder, const char *verb, Error *err)
{
    bool lacks_addresses = errno == ENOMEM && machine_address_space() != SIZE_MAX;
    error_system(err, "cannot %s a temporary file in \"%s\"", verb, folder);
    if (lacks_addresses)
        error_hint(err, "A bag on disk still takes address space. Raise ulimit -v.");
    else
        error_hint(err, "Name a folder with more room with --temp-dir, or raise --memory.");
    return false;
}

static uint64_t aligned(uint64_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

int temp_file_create(const char *folder, Error *err)
{
    int fd = open(folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        return fd;
    /* Network file systems make no nameless files. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/trotter-XXXXXX", folder);
    fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0 && unlink(path) == 0)
        return fd;
    fail(folder, "create", err);
    if (fd >= 0)
        close(fd);
    return -1;
}

static bool allot(SpillFile *spill, uint64_t size, uint64_t *offset, Error *err)
{
    if (spill->fd < 0 && (spill->fd = temp_file_create(spill->folder, err)) < 0)
        return false;
    *offset = spill->size;
    spill->size += aligned(size);
    return true;
}

bool spill_allot(SpillFile *spill, uint64_t size, uint64_t *offset, Error *err)
{
    pthread_mutex_lock(&spill->lock);
    bool allotted = allot(spill, size, offset, err);
    pthread_mutex_unlock(&spill->lock);
    return allotted;
}

static bool open_window(SpillFile *spill, size_t least, Error *err)
{
    size_t size =
        spill->windows ? size_min(2 * spill->windows->size, LARGEST_WINDOW) : FIRST_WINDOW;
    size = size_min(size, aligned(machine_address_space() / 32));
    size = size_max(size, least + MARGIN) + MARGIN_BEHIND;
    uint64_t offset = 0;
    if (!allot(spill, size, &offset, err))
        return false;
    char *address = mmap(NULL, size, PROT_READ, MAP_SHARED, spill->fd, (off_t)offset);
    if (address == MAP_FAILED)
        return fail(spill->folder, "map", err);
    Window *window = malloc(sizeof *window);
    if (!window) {
        munmap(address, size);
        return error_no_memory(err);
    }
    *window = (Window){ spill->windows, address, offset, size, MARGIN_BEHIND };
    spill->windows = window;
    return true;
}

static MappedExtent allot_mapped(SpillFile *spill, size_t size, Error *err)
{
    MappedExtent spare;
    if (size == SPILL_USUAL_SIZE && buffer_pop(&spill->spares, &spare, sizeof spare))
        return spare;
    bool fits = spill->windows && size + MARGIN <= spill->windows->size - spill->windows->used;
    if (!fits && !open_window(spill, size, err))
        return (MappedExtent){ 0 };
    Window *window = spill->windows;
    MappedExtent extent = { window->address + window->used, window->offset + window->used };
    window->used += size;
    return extent;
}

const void *spill_allot_mapped(SpillFile *spill, size_t size, uint64_t *offset, Error *err)
{
    pthread_mutex_lock(&spill->lock);
    MappedExtent extent = allot_mapped(spill, aligned(size), err);
    pthread_mutex_unlock(&spill->lock);
    *offset = extent.offset;
    return extent.address;
}

void spill_evict(const void *address, size_t size)
{
    madvise((char *)address - MARGIN_BEHIND, MARGIN_BEHIND + size + MARGIN, MADV_DONTNEED);
}

bool spill_write(SpillFile *spill, const void *bytes, size_t size, uint64_t offset, Error *err)
{
    return file_write_at(spill->fd, bytes, size, offset) || fail(spill->folder, "write", err);
}

bool spill_read(SpillFile *spill, void *bytes, size_t size, uint64_t offset, Error *err)
{
    ssize_t got = file_read_at(spill->fd, bytes, size, offset);
    if (got == (ssize_t)size)
        return true;
    if (got >= 0)
        errno = EIO;
    return fail(spill->folder, "read", err);
}

void spill_release(SpillFile *spill, uint64_t offset, uint64_t size)
{
    puncher_request(&spill->puncher, (Hole){ spill->fd, offset, aligned(size) });
}

void spill_release_mapped(SpillFile *spill, const void *address, uint64_t offset, size_t size)
{
    spill_evict(address, size);
    if (size != SPILL_USUAL_SIZE) {
        spill_release(spill, offset, size);
        return;
    }
    pthread_mutex_lock(&spill->lock);
    buffer_add(&spill->spares, &(MappedExtent){ address, offset }, sizeof(MappedExtent));
    pthread_mutex_unlock(&spill->lock);
}
