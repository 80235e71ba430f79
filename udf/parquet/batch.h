/* batch.h - makes one batch from the next rows of a row group, less those that fail a predicate. */
#pragma once

#include "rows.h"

/* Emits the batch, and returns how many of the file's rows it took, at most `most`. It is 0 after
 * failing the call, and when no more rows are wanted. */
size_t batch_read(TrScan *scan, RowReader *reader, const Plan *plan, uint64_t most);
