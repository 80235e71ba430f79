/* A tree of losers with offset-value codes.
 *
 * Each inner node holds the loser of the match played there, and node 0 the overall winner. When
 * the winner's run yields its next record, only the matches on that run's path are played again.
 *
 * A record enters a match with a code that ranks it against the last record given out, which is the
 * same for everyone on that path: the later it departs from that key, the smaller the code, and the
 * four bytes at that place settle the rest. After "pear" has been given out:
 *
 *     pear     a repeat: the code is its slice and run, which lie below every other code
 *     pearl    departs in word 1, with "l"
 *     plum     departs in word 0, with "plum"
 *
 * So most matches compare two integers. Keys are read only when codes are equal, and then the loser
 * gets a new code against the winner. A run that keeps winning, as ordered input does, is compared
 * with the runner-up alone. */
#include "sort/merge.h"

#include <stdlib.h>

#define WORD_SIZE 4
#define FIRST_WORD ((uint64_t)1 << 31)
#define REPEAT_CODES ((uint64_t)1 << 48)
#define EXHAUSTED UINT64_MAX
#define LONG_STREAK 8

/* ---- Bounds ---- */

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

int bound_compare(const Bound *a, const Bound *b)
{
    int order = bytes_compare(a->key.bytes, a->key.length, b->key.bytes, b->key.length);
    order = order ? order : compare_numbers(a->slice, b->slice);
    order = order ? order : compare_numbers(a->run, b->run);
    return order ? order : compare_numbers(a->block, b->block);
}

bool bound_copy(Bound *to, const Bound *from)
{
    Buffer key = to->key;
    key.length = 0;
    buffer_add(&key, from->key.bytes, from->key.length);
    *to = *from;
    to->key = key;
    return !key.failed;
}

/* The first record of a block, from `at` on, that does not lie before the bound. */
static const char *seek(const Bound *bound, size_t run, uint64_t block, const char *at,
                        const char *end)
{
    while (at < end) {
        Record record = sorted_record_read(at);
        Buffer key = { .bytes = (char *)record.key, .length = record.key_length };
        Bound here = { true, key, load32(at), run, block };
        if (bound_compare(&here, bound) >= 0)
            break;
        at = record_end(record);
    }
    return at;
}

/* ---- Cursors ---- */

static bool load_block(Merge *merge, size_t index)
{
    MergeCursor *cursor = &merge->cursors[index];
    const Run *run = &merge->runs[index];
    uint64_t block = cursor->next_block;
    bool is_first = cursor->next_size == 0;
    if (is_first) {
        const char *head = run_view(run, block, BLOCK_HEAD_SIZE, &cursor->window, merge->context);
        if (!head)
            return false;
        cursor->next_size = load32(head);
    }
    size_t size = cursor->next_size;
    const char *at = run_view(run, block + BLOCK_HEAD_SIZE, size + BLOCK_HEAD_SIZE, &cursor->window,
                              merge->context);
    if (!at)
        return false;
    const char *end = at + size;
    cursor->next_size = load32(end);
    cursor->next_block += BLOCK_HEAD_SIZE + size;
    if (is_first && merge->from.is_set)
        at = seek(&merge->from, index, block, at, end);
    if (cursor->next_block >= cursor->end_block && merge->to.is_set)
        end = seek(&merge->to, index, block, at, end);
    cursor->at = at;
    cursor->end = end;
    return true;
}

/* Moves to the next block that has a record in bounds. */
static bool refill(Merge *merge, size_t index)
{
    MergeCursor *cursor = &merge->cursors[index];
    do {
        if (cursor->next_block >= cursor->end_block || !load_block(merge, index))
            return false;
    } while (cursor->at == cursor->end);
    return true;
}

/* ---- Codes ---- */

static inline uint64_t departure_code(Record record, size_t word)
{
    return (FIRST_WORD - word) << 32 |
           key_word(record.key, record.key_length, word * WORD_SIZE) >> 32;
}

static inline uint64_t repeat_code(const Merge *merge, size_t index)
{
    return (uint64_t)load32(merge->cursors[index].at) << 16 | index;
}

/* Plays a match between equal codes. Afterwards `winner` holds the winner. */
static void settle(const Merge *merge, MergeNode *winner, MergeNode *loser)
{
    if (winner->code == EXHAUSTED)
        return;
    Record a = merge->cursors[winner->cursor].record;
    Record b = merge->cursors[loser->cursor].record;
    size_t common = size_min(a.key_length, b.key_length);
    size_t agreed = (FIRST_WORD - (winner->code >> 32) + 1) * WORD_SIZE;
    size_t at = keys_diverge(a.key, b.key, common, agreed);
    bool equal = at >= common;
    uint64_t a_code =
        equal ? repeat_code(merge, winner->cursor) : departure_code(a, at / WORD_SIZE);
    uint64_t b_code = equal ? repeat_code(merge, loser->cursor) : departure_code(b, at / WORD_SIZE);
    size_t a_cursor = winner->cursor;
    size_t b_cursor = loser->cursor;
    bool upset = b_code < a_code;
    winner->cursor = upset ? b_cursor : a_cursor;
    loser->cursor = upset ? a_cursor : b_cursor;
    loser->code = upset ? a_code : b_code;
}

/* Leaves the loser in `*node`. It swaps by masking, because the outcome cannot be predicted. */
static inline MergeNode play(const Merge *merge, MergeNode challenger, MergeNode *node)
{
    if (challenger.code == node->code) {
        MergeNode winner = challenger;
        settle(merge, &winner, node);
        return winner;
    }
    uint64_t upset = 0 - (uint64_t)(node->code < challenger.code);
    uint64_t codes = (challenger.code ^ node->code) & upset;
    size_t cursors = (challenger.cursor ^ node->cursor) & upset;
    node->code ^= codes;
    node->cursor ^= cursors;
    return (MergeNode){ challenger.code ^ codes, challenger.cursor ^ cursors };
}

/* ---- The tree ---- */

static MergeNode play_out(Merge *merge, size_t node)
{
    if (node < merge->count) {
        merge->tree[node] = play_out(merge, 2 * node);
        return play(merge, play_out(merge, 2 * node + 1), &merge->tree[node]);
    }
    size_t index = node - merge->count;
    MergeCursor *cursor = &merge->cursors[index];
    cursor->next_size = 0;
    if (!refill(merge, index))
        return (MergeNode){ EXHAUSTED, index };
    cursor->record = sorted_record_read(cursor->at);
    return (MergeNode){ departure_code(cursor->record, 0), index };
}

static inline void crown(Merge *merge, MergeNode winner)
{
    merge->tree[0] = winner;
    if (winner.code == EXHAUSTED || context_failed(merge->context)) {
        merge->record = NULL;
        merge->repeats_key = false;
        return;
    }
    const MergeCursor *cursor = &merge->cursors[winner.cursor];
    merge->record = &cursor->record;
    merge->stored = cursor->at;
    merge->repeats_key = winner.code < REPEAT_CODES;
    merge->in_memory = merge->runs[winner.cursor].memory != NULL;
}

void merge_start(Merge *merge)
{
    merge->streak = merge->runner_up = 0;
    crown(merge, merge->count ? play_out(merge, 1) : (MergeNode){ EXHAUSTED, 0 });
}

void merge_start_at_key(Merge *merge, const Merge *other)
{
    for (size_t i = 0; i < merge->count; i++)
        merge->cursors[i].next_block = other->cursors[i].key_block;
    if (!bound_copy(&merge->from, &(Bound){ .is_set = true, .key = other->from.key }))
        error_no_memory(&merge->context->error);
    merge_start(merge);
}

/* Steps a cursor, and returns the code of its new record against its old one. */
static inline uint64_t step(Merge *merge, size_t index)
{
    MergeCursor *cursor = &merge->cursors[index];
    Record passed = cursor->record;
    cursor->at = record_end(passed);
    if (cursor->at == cursor->end) {
        merge->passed_key.length = 0;
        buffer_add(&merge->passed_key, passed.key, passed.key_length);
        passed.key = merge->passed_key.bytes;
        if (merge->passed_key.failed)
            error_no_memory(&merge->context->error);
        if (merge->passed_key.failed || !refill(merge, index))
            return EXHAUSTED;
    }
    Record record = sorted_record_read(cursor->at);
    cursor->record = record;
    prefetch(record_end(record) + 128);
    size_t common = size_min(passed.key_length, record.key_length);
    size_t at = keys_diverge(passed.key, record.key, common, 0);
    return at >= common ? repeat_code(merge, index) : departure_code(record, at / WORD_SIZE);
}

static uint64_t least_beaten(const Merge *merge, size_t index)
{
    uint64_t least = EXHAUSTED;
    for (size_t node = (merge->count + index) / 2; node > 0; node /= 2)
        least = merge->tree[node].code < least ? merge->tree[node].code : least;
    return least;
}

void merge_next(Merge *merge)
{
    size_t index = merge->tree[0].cursor;
    MergeNode winner = { step(merge, index), index };
    if (winner.code < merge->runner_up && !context_failed(merge->context)) {
        merge->stored = merge->cursors[index].at;
        merge->repeats_key = winner.code < REPEAT_CODES;
        return;
    }
    for (size_t node = (merge->count + index) / 2; node > 0; node /= 2)
        winner = play(merge, winner, &merge->tree[node]);
    merge->streak = (merge->streak + 1) * (winner.cursor == index);
    merge->runner_up = merge->streak >= LONG_STREAK ? least_beaten(merge, index) : 0;
    crown(merge, winner);
}

bool merge_open(Merge *merge, const Run *runs, size_t count, Context *context)
{
    *merge = (Merge){
        .context = context,
        .runs = runs,
        .count = count,
        .cursors = calloc(count + 1, sizeof(MergeCursor)),
        .tree = calloc(count + 1, sizeof(MergeNode)),
    };
    if (!merge->cursors || !merge->tree)
        return error_no_memory(&context->error);
    for (size_t i = 0; i < count; i++)
        merge->cursors[i].end_block = runs[i].size;
    return true;
}

void merge_close(Merge *merge)
{
    for (size_t i = 0; merge->cursors && i < merge->count; i++)
        buffer_free(&merge->cursors[i].window);
    free(merge->cursors);
    free(merge->tree);
    buffer_free(&merge->from.key);
    buffer_free(&merge->to.key);
    buffer_free(&merge->passed_key);
    *merge = (Merge){ 0 };
}
