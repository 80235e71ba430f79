#include "window.h"

enum {
    BLOCK_ROWS = 1024
};

bool window_open(Window *window, TrCall *call, const TrBuiltin *builtin, TrType type, TrValue bag,
                 int64_t most_front)
{
    size_t width = builtin->function->aggregate->state_count;
    size_t rows = (size_t)(most_front < BLOCK_ROWS ? most_front : BLOCK_ROWS);
    size_t blocks = (size_t)(most_front / BLOCK_ROWS) + 2;
    size_t count = (2 + rows + blocks) * width;
    TrValue *cells = tr_alloc(call, count * sizeof *cells);
    if (!cells)
        return false;
    memset(cells, 0, count * sizeof *cells);
    *window = (Window){
        .call = call,
        .builtin = builtin,
        .type = type,
        .width = width,
        .at_start = tr_bag_read(call, bag),
        .at_end = tr_bag_read(call, bag),
        .cells = cells,
        .cell_count = count,
        .back = cells,
        .spare = cells + width,
        .rows = cells + 2 * width,
        .blocks = cells + (2 + rows) * width,
    };
    return true;
}

static TrValue *state_at(const Window *window, TrValue *states, int64_t index)
{
    return states + (size_t)index * window->width;
}

static void clear(const Window *window, TrValue *states, int64_t count)
{
    memset(states, 0, (size_t)count * window->width * sizeof *states);
}

static void add_next(const Window *window, TrValue *state, TrBagReader *reader)
{
    TrValue first = tr_field(*tr_bag_next(reader), 0);
    if (window->type != TR_NULL && first.type != window->type)
        first = tr_cast(window->call, first, window->type);
    /* A state that pointed into the bag would pull pages that have been passed back into memory. */
    if (first.type == TR_CHARARRAY || first.type == TR_BIGDECIMAL)
        first = window->call->host->copy(window->call, first.type, first.as.text, first.length);
    TrValue tuple = { .type = TR_TUPLE, .length = 1, .as.fields = &first };
    window->builtin->function->aggregate->update(window->builtin->call, state, tuple);
}

static void merge(const Window *window, TrValue *state, const TrValue *other)
{
    window->builtin->function->aggregate->merge(window->builtin->call, state, other);
}

/* Merges into each of the states all that come after it. */
static void merge_backward(const Window *window, TrValue *states, int64_t count)
{
    for (int64_t i = count - 1; i > 0; i--)
        merge(window, state_at(window, states, i - 1), state_at(window, states, i));
}

void window_grow(Window *window)
{
    add_next(window, window->back, &window->at_end);
    window->end++;
}

/* Fills `rows` for the block that begins at the window's start. */
static void expand_block(Window *window)
{
    int64_t left = window->middle - window->start;
    int64_t count = left < BLOCK_ROWS ? left : BLOCK_ROWS;
    if (count == 0)
        return;
    clear(window, window->rows, count);
    for (int64_t i = 0; i < count; i++)
        add_next(window, state_at(window, window->rows, i), &window->at_start);
    int64_t block = (window->start - window->front_start) / BLOCK_ROWS;
    merge(window, state_at(window, window->rows, count - 1),
          state_at(window, window->blocks, block + 1));
    merge_backward(window, window->rows, count);
}

static void turn_back_into_front(Window *window, TrBagBuilder *output)
{
    int64_t rows = window->end - window->start;
    int64_t blocks = (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
    clear(window, window->blocks, blocks + 1);
    TrBagReader reader = window->at_start;
    for (int64_t i = 0; blocks > 1 && i < rows; i++) {
        add_next(window, state_at(window, window->blocks, i / BLOCK_ROWS), &reader);
        tr_bag_tidy(window->call, output, window->cells, window->cell_count);
    }
    merge_backward(window, window->blocks, blocks);
    clear(window, window->back, 1);
    window->front_start = window->start;
    window->middle = window->end;
    expand_block(window);
}

void window_shrink(Window *window, TrBagBuilder *output)
{
    if (window->start == window->middle)
        turn_back_into_front(window, output);
    window->start++;
    if ((window->start - window->front_start) % BLOCK_ROWS == 0)
        expand_block(window);
}

TrValue window_result(Window *window)
{
    memcpy(window->spare, window->back, window->width * sizeof *window->spare);
    if (window->start < window->middle) {
        int64_t row = (window->start - window->front_start) % BLOCK_ROWS;
        merge(window, window->spare, state_at(window, window->rows, row));
    }
    return window->builtin->function->aggregate->finish(window->builtin->call, window->spare);
}
