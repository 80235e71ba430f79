#include "fs/read_ahead.h"

#include "base/pages.h"
#include "base/threads.h"

#define SHORTEST_RANGE MIB /* With 4 MiB, scan and join-group were no faster on local files. */
#define OVERHANG (16 * KIB)

#define AHEAD_FOR_EACH_THREAD (48 * MIB)

enum {
    FIRST_AHEAD = 10,
    MOST_AHEAD = 32,
    SHORT_AT_FIRST = 8, /* So many fetches are of one range, so that the work can start soon. */
    MOST_JOINED = 4,    /* Later ones are of several, as each request costs both ends time. */
    MEMORY_SHARE = 16,  /* The ranges that are ahead take at most this part of the budget. */
};

struct FetchedRange {
    FetchedRange *next;
    ReadAhead *owner;
    size_t room; /* In `bytes`. */
    const InputFile *file;
    uint64_t offset; /* The range, */
    uint64_t end;
    uint64_t start; /* and the bytes around it that are fetched. */
    size_t length;
    atomic_size_t holders;
    pthread_mutex_t lock; /* Guards the next two. */
    pthread_t thread;
    bool running;
    atomic_bool abandoned;
    bool arrived;
    char bytes[];
};

/* Each thread holds one, so they are longer only as far as the budget allows. */
size_t input_range_size(const InputFile *file, const Settings *settings)
{
    size_t most = size_clamp(settings->memory / 512, SHORTEST_RANGE, 8 * SHORTEST_RANGE);
    return settings_piece_size(settings,
                               size_clamp(fs_split_size(file->path), SHORTEST_RANGE, most));
}

static bool is_worth_fetching(const InputFile *file, uint64_t offset)
{
    return file->regular && offset >= file->from && offset < (file->to ? file->to : file->size) &&
           fs_split_size(file->path) > 0;
}

static void *fetch(void *self)
{
    FetchedRange *range = self;
    OpenFile file;
    if (!fs_open(range->file->path, &range->file->info, &file))
        return NULL;
    file.abandoned = &range->abandoned;
    range->arrived =
        fs_read(&file, range->bytes, range->length, range->start) == (ssize_t)range->length &&
        fs_verify(&file);
    fs_close(&file);
    return NULL;
}

static void await_range(FetchedRange *range)
{
    pthread_mutex_lock(&range->lock);
    if (range->running)
        pthread_join(range->thread, NULL);
    range->running = false;
    pthread_mutex_unlock(&range->lock);
}

static FetchedRange *share_range(FetchedRange *range)
{
    if (range)
        range->holders++;
    return range;
}

static void free_range(FetchedRange *range)
{
    if (range)
        pages_free(range, sizeof *range + range->room);
}

static void release_range(FetchedRange *range)
{
    if (!range || --range->holders > 0)
        return;
    range->abandoned = true;
    await_range(range);
    free_range(range->owner->has_stopped ? range : atomic_exchange(&range->owner->spare, range));
}

/* ---- The queue ---- */

/* Each thread may be left holding one. */
static size_t longest_fetch(size_t range_size, const Settings *settings)
{
    size_t most = settings->memory / MEMORY_SHARE / size_max(settings->threads, 8);
    return range_size * size_clamp(most / range_size, 1, MOST_JOINED);
}

static bool start_next(ReadAhead *ahead)
{
    const InputFile *last = ahead->files->items + ahead->files->count - 1;
    while (!is_worth_fetching(ahead->next_file, ahead->next_offset)) {
        if (ahead->next_file == last)
            return false;
        ahead->next_offset = (++ahead->next_file)->from;
    }
    const InputFile *file = ahead->next_file;
    uint64_t offset = ahead->next_offset;
    size_t size = input_range_size(file, ahead->settings);
    uint64_t end =
        offset + (ahead->started++ < SHORT_AT_FIRST ? size : longest_fetch(size, ahead->settings));
    /* Only the ends of a share reach out. Otherwise a range keeps to the store's own blocks. */
    uint64_t start = offset - (offset > 0 && offset == file->from);
    size_t length =
        size_min(file->to && end >= file->to ? file->to + OVERHANG : end, file->size) - start;
    FetchedRange *range = atomic_exchange(&ahead->spare, NULL);
    size_t room = range ? range->room : 0;
    if (room < length) {
        free_range(range);
        range = pages_alloc(sizeof *range + (room = length));
    }
    if (!range)
        return false;
    *range = (FetchedRange){ .owner = ahead,
                             .room = room,
                             .file = file,
                             .offset = offset,
                             .end = end,
                             .start = start,
                             .length = length,
                             .holders = 1,
                             .lock = PTHREAD_MUTEX_INITIALIZER };
    range->running = thread_start(&range->thread, fetch, range);
    *(ahead->first ? &ahead->last->next : &ahead->first) = range;
    ahead->last = range;
    ahead->count++;
    ahead->room += room;
    ahead->next_offset = end;
    return true;
}

static FetchedRange *pop(ReadAhead *ahead)
{
    FetchedRange *range = ahead->first;
    ahead->first = range ? range->next : NULL;
    ahead->count -= range != NULL;
    ahead->room -= range ? range->room : 0;
    return range;
}

static bool holds(const FetchedRange *range, const InputFile *file, uint64_t offset)
{
    return range && range->file == file && range->offset <= offset && offset < range->end;
}

/* It looks further ahead with each range that is done with, so that a LIMIT fetches little. */
static FetchedRange *take(ReadAhead *ahead, const InputFile *file, uint64_t offset)
{
    if (!is_worth_fetching(file, offset))
        return NULL;
    while (ahead->first && !holds(ahead->first, file, offset))
        release_range(pop(ahead));
    size_t size = input_range_size(file, ahead->settings);
    if (!ahead->first) {
        ahead->next_file = file;
        ahead->next_offset = offset - (offset - file->from) % size;
    }
    size_t most = size_min(ahead->settings->memory / MEMORY_SHARE,
                           ahead->settings->threads * AHEAD_FOR_EACH_THREAD);
    size_t finished = size_max(++ahead->taken, ahead->settings->threads) - ahead->settings->threads;
    size_t wanted = size_min(FIRST_AHEAD + 4 * finished, MOST_AHEAD);
    while ((ahead->count <= 2 || (ahead->count <= wanted && ahead->room <= most)) &&
           start_next(ahead))
        continue;
    return pop(ahead);
}

void read_ahead_stop(ReadAhead *ahead)
{
    ahead->has_stopped = true;
    for (FetchedRange *range = ahead->first; range; range = range->next)
        range->abandoned = true;
    while (ahead->first)
        release_range(pop(ahead));
    free_range(atomic_exchange(&ahead->spare, NULL));
}

/* ---- Cursors ---- */

void cursor_release(RangeCursor *cursor)
{
    release_range(cursor->before);
    release_range(cursor->range);
    release_range(cursor->after);
    cursor->before = cursor->range = cursor->after = NULL;
}

static void move_to(RangeCursor *cursor, uint64_t offset)
{
    if (!cursor->ahead || holds(cursor->range, cursor->file, offset))
        return;
    cursor_release(cursor);
    cursor->range = take(cursor->ahead, cursor->file, offset);
}

void cursor_hand_over(RangeCursor *from, uint64_t offset, RangeCursor *to)
{
    cursor_release(to);
    if (holds(from->range, from->file, offset - 1))
        to->before = share_range(from->range);
    move_to(from, offset);
    to->range = share_range(from->range);
    if (to->range && holds(from->ahead->first, from->file, to->range->end))
        to->after = share_range(from->ahead->first);
}

static FetchedRange *range_with(const RangeCursor *cursor, uint64_t offset)
{
    FetchedRange *held[] = { cursor->range, cursor->before, cursor->after };
    for (size_t i = 0; i < COUNT_OF(held); i++) {
        if (held[i] && offset - held[i]->start < held[i]->length)
            return held[i];
    }
    return NULL;
}

size_t cursor_read(RangeCursor *cursor, char *bytes, size_t length, uint64_t offset)
{
    size_t done = 0;
    while (done < length) {
        uint64_t at = offset + done;
        move_to(cursor, at);
        FetchedRange *range = range_with(cursor, at);
        if (!range)
            break;
        await_range(range);
        if (!range->arrived)
            break;
        size_t some = size_min(length - done, range->start + range->length - at);
        memcpy(bytes + done, range->bytes + (at - range->start), some);
        done += some;
    }
    return done;
}
