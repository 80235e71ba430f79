#include "exec/operators/repeats.h"

#define SLOT_BITS 11
#define SLOT_COUNT (1 << SLOT_BITS)
#define BATCHES_AT_REST 32
#define GOLDEN_RATIO 0x9E3779B97F4A7C15

/* `count` is a constant for the usual keys. Returns the number of kinds, or 0 if over `most`. */
ALWAYS_INLINE size_t sort_into_kinds(Repeats *repeats, const Value *const *columns, size_t count,
                                     size_t rows, size_t most, uint16_t *first_rows)
{
    uint16_t slots[SLOT_COUNT] = { 0 }; /* A kind's number, plus 1. */
    size_t kinds = 0;
    for (size_t row = 0; row < rows; row++) {
        uint64_t hash = 0;
        for (size_t i = 0; i < count; i++)
            hash = (hash + (uint64_t)columns[i][row].as.integer) * GOLDEN_RATIO;
        for (size_t at = hash >> (64 - SLOT_BITS);; at = (at + 1) % SLOT_COUNT) {
            if (!slots[at]) {
                if (kinds == most)
                    return 0;
                first_rows[kinds] = (uint16_t)row;
                repeats->kinds[row] = (uint16_t)kinds;
                slots[at] = (uint16_t)++kinds;
                break;
            }
            size_t kind = slots[at] - 1U;
            bool same = true;
            for (size_t i = 0; i < count; i++)
                same &= value_is_same_cell(columns[i][row], columns[i][first_rows[kind]]);
            if (same) {
                repeats->kinds[row] = (uint16_t)kind;
                break;
            }
        }
    }
    return kinds;
}

bool repeats_find(Repeats *repeats, const Batch *batch, KeyParts keys, Context *context)
{
    if (repeats->rest > 0) {
        repeats->rest--;
        return false;
    }
    const Value **columns = context_alloc(context, (keys.count + batch->width) * sizeof *columns);
    if (!columns)
        return false;
    for (size_t i = 0; i < keys.count; i++)
        columns[i] = batch->columns[keys.at[i].column];
    uint16_t first_rows[MOST_KINDS];
    size_t rows = batch->rows;
    size_t most = size_min(rows / 2, MOST_KINDS);
    size_t kinds = keys.count == 1 ? sort_into_kinds(repeats, columns, 1, rows, most, first_rows)
                   : keys.count == 2
                       ? sort_into_kinds(repeats, columns, 2, rows, most, first_rows)
                       : sort_into_kinds(repeats, columns, keys.count, rows, most, first_rows);
    if (kinds == 0) {
        repeats->rest = rows * BATCHES_AT_REST / BATCH_ROWS;
        return false;
    }
    Value *cells = context_cells(context, keys.count * kinds);
    const Value **firsts = columns + keys.count;
    for (size_t i = 0; cells && i < keys.count; i++, cells += kinds) {
        for (size_t kind = 0; kind < kinds; kind++)
            cells[kind] = columns[i][first_rows[kind]];
        firsts[keys.at[i].column] = cells;
    }
    repeats->firsts = (Batch){ kinds, batch->width, firsts };
    return cells != NULL;
}
