/* budget.h - an allowance of memory that threads draw on. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Budget {
    size_t limit;
    atomic_size_t used;
} Budget;

/* False, with nothing taken, when too little is left. */
static inline bool budget_take(Budget *budget, size_t bytes)
{
    size_t used = atomic_load(&budget->used);
    while (used + bytes <= budget->limit) {
        if (atomic_compare_exchange_weak(&budget->used, &used, used + bytes))
            return true;
    }
    return false;
}

static inline void budget_return(Budget *budget, size_t bytes)
{
    atomic_fetch_sub(&budget->used, bytes);
}
