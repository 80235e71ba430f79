/* window.h - a builtin aggregate over a window that slides forward through a bag.
 *
 * Each tuple is handled a fixed number of times, whatever the window's width, and nothing is ever
 * subtracted, so MIN and MAX work and sums do not drift. The window has two parts:
 *
 *     | front: the state of each row merged with all after it | back: one running state |
 *     start                                                 middle                     end
 *
 * Rows join the back and leave the front; when the front runs out, the whole window becomes it.
 * The front holds states for the rows of its first block only, and one state for each later block,
 * so a window may be far larger than memory. A Window lasts for one callback. */
#ifndef TROTTER_PIGGYBANK_WINDOW_H
#define TROTTER_PIGGYBANK_WINDOW_H

#include <trotter/udf.h>

typedef struct Window {
    TrCall *call;
    const TrBuiltin *builtin;
    TrType type;  /* First fields are cast to it, unless it is TR_NULL. */
    size_t width; /* The cells in one state. */
    int64_t start;
    int64_t middle;
    int64_t end;
    int64_t front_start; /* Blocks are counted from here. */
    TrBagReader at_start;
    TrBagReader at_end;
    TrValue *cells; /* All the states below, for tr_bag_tidy. */
    size_t cell_count;
    TrValue *back;
    TrValue *spare;
    TrValue *rows;
    TrValue *blocks;
} Window;

/* Opens it empty, before the bag's first tuple. `most_front` bounds the rows that the window holds
 * when one leaves it. False after failing the call. */
bool window_open(Window *window, TrCall *call, const TrBuiltin *builtin, TrType type, TrValue bag,
                 int64_t most_front);

/* Each moves by one row. */
void window_grow(Window *window);
void window_shrink(Window *window, TrBagBuilder *output); /* May tidy `output`. */

TrValue window_result(Window *window);

#endif
