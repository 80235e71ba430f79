/* key_ranges.h - divides the merged sequence of some runs into ranges of about equal size.
 *
 * It needs no index. It looks only at the first record of each run's next block, and passes blocks
 * in the order of those records until it has enough; the next block's start is then the cut. Blocks
 * that straddle a cut belong to the ranges on both sides, and the Merge trims them.
 *
 * The disk under a run is given back behind the oldest range that is still being read, so what
 * the merge writes can take its place. */
#pragma once

#include "sort/sorter.h"

/* Borrows the sorter's runs. NULL on failure. */
KeyRanges *key_ranges_new(const Sorter *sorter, SortCuts cuts, Context *context);
void key_ranges_free(KeyRanges *ranges); /* Accepts NULL. */

bool key_ranges_next(KeyRanges *ranges, Merge *merge);
double key_ranges_progress(const KeyRanges *ranges);
