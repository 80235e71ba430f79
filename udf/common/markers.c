#include "common/markers.h"

enum {
    SPLIT_SIZE = 2 << 20,
    FIRST_READ = 16 << 10,
    LARGEST_READ_AHEAD = 256 << 10,
};

bool window_fail(FileWindow *window, const char *fault)
{
    if (!window->fault)
        window->fault = fault;
    return false;
}

static bool refill(FileWindow *window, uint64_t offset, size_t length)
{
    if (window->ahead < LARGEST_READ_AHEAD)
        window->ahead = window->ahead ? 4 * window->ahead : FIRST_READ;
    uint64_t left = window->file->size - offset;
    size_t size = length > window->ahead ? length : window->ahead;
    size = size < left ? size : left;
    window->length = 0;
    if (size >= window->capacity) {
        free(window->bytes);
        window->bytes = malloc(size + 1);
        window->capacity = window->bytes ? size + 1 : 0;
        if (!window->bytes)
            return window_check_codec(window, CODEC_NO_MEMORY);
    }
    if (!tr_read_at(window->call, window->file, window->bytes, size, offset))
        return window_fail(window, "cannot be read");
    window->offset = offset;
    window->length = size;
    return true;
}

const char *window_at(FileWindow *window, uint64_t offset, uint64_t length)
{
    if (offset > window->file->size || length > window->file->size - offset)
        window_fail(window, FILE_IS_CUT_OFF);
    else if (length > TR_LONGEST_RECORD)
        window_check_codec(window, CODEC_NO_ROOM);
    if (window->fault)
        return NULL;
    bool is_held = window->bytes && offset >= window->offset &&
                   offset + length <= window->offset + window->length;
    if (!is_held && !refill(window, offset, length))
        return NULL;
    return window->bytes + (offset - window->offset);
}

bool window_check_codec(FileWindow *window, CodecResult result)
{
    if (result == CODEC_NO_MEMORY)
        tr_fail(window->call, "out of memory");
    return result == CODEC_OK ||
           window_fail(window, result == CODEC_NO_ROOM
                                   ? "has a block that is damaged, or past the limit of 512 MiB"
                                   : "is damaged: a block does not decompress");
}

void markers_add_splits(TrScan *scan, uint64_t first_marker)
{
    for (uint64_t at = first_marker; at < scan->file->size; at += SPLIT_SIZE) {
        uint64_t left = scan->file->size - at;
        tr_add_split(scan,
                     (TrSplit){ .offset = at, .length = left < SPLIT_SIZE ? left : SPLIT_SIZE });
    }
}

/* The first marker that starts at or after `from`, and before `to`. */
static bool find(FileWindow *window, const char *marker, uint64_t from, uint64_t to,
                 uint64_t *found)
{
    uint64_t size = window->file->size;
    uint64_t end = to + MARKER_SIZE - 1 < size ? to + MARKER_SIZE - 1 : size;
    while (from + MARKER_SIZE <= end) {
        size_t length = end - from < FIRST_READ ? end - from : FIRST_READ;
        const char *bytes = window_at(window, from, length);
        if (!bytes)
            return false;
        const char *hit = memmem(bytes, length, marker, MARKER_SIZE);
        if (hit) {
            *found = from + (uint64_t)(hit - bytes);
            return true;
        }
        from += length - (MARKER_SIZE - 1);
    }
    return false;
}

bool markers_begin(FileWindow *window, const char *marker, const TrSplit *split, uint64_t *found)
{
    return find(window, marker, split->offset, split->offset + split->length, found);
}

bool markers_end(FileWindow *window, const char *marker, const TrSplit *split, uint64_t stop)
{
    uint64_t found;
    if (find(window, marker, split->offset + split->length, stop, &found))
        window_fail(window, "has its sync marker inside a block");
    return !window->fault;
}
