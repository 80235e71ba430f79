/* load.c - gives a LOAD its schema, and cuts each file into splits.
 * A split is a row group, or a range of the rows of a large one. */
#include "common/merge.h"
#include "plugin.h"
#include "predicates.h"
#include "rows.h"

#include <stdatomic.h>
#include <strings.h>

enum {
    SPLIT_ROWS = 256 << 10,
    MOST_SPLITS = 4096, /* Of one row group. */
    /* A file with fewer row groups than this has them cut finer. With more, waiting for a shared
     * page costs a light job more than an even share saves. */
    ENOUGH_GROUPS = 4,
    MOST_SMALL_SPLITS = 16,
    SMALL_SPLIT_ROWS = 64 << 10,
    SMALL_SPLIT_BYTES = 2 << 20,
};

static Matching matching_of(const TrCall *call)
{
    if (call->option_count == 0 || !*call->options[0])
        return MATCH_MERGED;
    bool by_place = call->option_count > 1 && strcasecmp(call->options[1], "true") == 0;
    return by_place ? MATCH_PLACES : MATCH_NAMES;
}

void parquet_open_source(TrCall *call)
{
    if (call->option_count > 0 && !has_pig_name(call))
        tr_fail(call, "it takes no options in a LOAD");
    else if (call->option_count > 2)
        tr_fail(call, "it takes at most a schema, and 'true' to match columns by position");
    else
        call->state = new_array(call, 1, sizeof(RowReader));
}

void parquet_close_source(TrCall *call)
{
    if (call->state)
        rows_free(call->state);
}

static const TrField *file_schema(TrCall *call, const TrInputFile *file, void *self)
{
    (void)self;
    Footer footer;
    bool is_read = footer_read(call, file, &footer);
    footer_free(&footer);
    const Shape *row = is_read ? shape_of_rows(call, &footer.root, has_pig_name(call)) : NULL;
    return row ? &row->field : NULL;
}

const TrField *parquet_schema(TrCall *call, TrListing *listing)
{
    if (matching_of(call) != MATCH_MERGED)
        return tr_parse_schema(call, call->options[0]);
    return merge_listing(call, listing, file_schema, NULL);
}

/* Only flat columns can find a row without decoding those before it. A remote file is not worth the
 * reads that this takes. */
static uint64_t count_splits(const RowGroup *group, size_t group_count)
{
    const Plan *plan = group->plan;
    for (size_t f = 0; f < plan->width; f++) {
        if (plan->fields[f].shape && !node_is_flat(&plan->fields[f]))
            return 1;
    }
    if (group->is_remote)
        return 1;
    uint64_t length = 0;
    for (size_t c = 0; c < plan->column_count; c++)
        length += group->chunks[c].length;
    uint64_t small = larger(group->rows / SMALL_SPLIT_ROWS, length / SMALL_SPLIT_BYTES);
    uint64_t count = group->rows / SPLIT_ROWS;
    if (group_count < ENOUGH_GROUPS)
        count = larger(count, smaller(small, MOST_SMALL_SPLITS));
    return smaller(larger(count, 1), smaller(group->rows, MOST_SPLITS));
}

/* The splits share out the bytes from `*offset` on, so that a cluster's tasks get equal parts. */
static void add_splits(TrScan *scan, const RowGroup *group, size_t number, const Chunk *chunks,
                       size_t chunk_count, uint64_t *offset)
{
    uint64_t length = 0, count = group->split_count;
    for (size_t c = 0; c < chunk_count; c++)
        length += chunks[c].length;
    *offset = larger(*offset, chunk_count ? chunks->offset : 0);
    length = smaller(length, scan->file->size - *offset) / count;
    for (uint64_t i = 0; i < count; i++, *offset += length)
        tr_add_split(scan, (TrSplit){ *offset, length, number * MOST_SPLITS + i });
}

static void add_groups(TrCall *call, TrScan *scan, Footer *footer, const Plan *plan)
{
    static atomic_uint_fast64_t last_id;
    RowGroup *groups = new_array(call, footer->group_count, sizeof *groups);
    Chunk *chunks = new_array(call, footer->column_count, sizeof *chunks);
    Statistics *statistics = new_array(call, footer->column_count, sizeof *statistics);
    scan->file->state = groups;
    uint64_t offset = 0, rows;
    for (size_t g = 0; groups && chunks && statistics && g < footer->group_count; g++) {
        if (!footer_next_group(call, scan->file, footer, &rows, chunks, statistics))
            return;
        if (rows == 0 || predicates_rule_out(call, scan->predicates, plan, statistics, rows))
            continue;
        Chunk *wanted = new_array(call, plan->column_count, sizeof *wanted);
        if (!wanted)
            return;
        for (size_t c = 0; c < plan->column_count; c++)
            wanted[c] = chunks[plan->columns[c]->element->column];
        groups[g] = (RowGroup){ ++last_id, rows, plan, wanted,
                                .is_remote = strstr(scan->file->path, "://") };
        groups[g].split_count = count_splits(&groups[g], footer->group_count);
        add_splits(scan, &groups[g], g, chunks, footer->column_count, &offset);
    }
}

void parquet_begin_file(TrCall *call, TrScan *scan)
{
    Footer footer;
    Matching matching = matching_of(call);
    bool is_read = footer_read(call, scan->file, &footer);
    const Shape *row = is_read ? shape_of_rows(call, &footer.root, has_pig_name(call)) : NULL;
    Plan *plan = row ? new_array(call, 1, sizeof *plan) : NULL;
    if (plan && (matching != MATCH_MERGED || merge_check(call, scan, &row->field)) &&
        plan_make(call, scan, row, footer.column_count, matching, plan))
        add_groups(call, scan, &footer, plan);
    footer_free(&footer);
}

void parquet_read_split(TrCall *call, TrScan *scan, const TrSplit *split)
{
    const RowGroup *group = (const RowGroup *)scan->file->state + split->number / MOST_SPLITS;
    uint64_t count = group->split_count, index = split->number % MOST_SPLITS;
    uint64_t each = group->rows / count, first = index * each;
    rows_read(call, scan, call->state, group, first,
              index + 1 < count ? each : group->rows - first);
}
