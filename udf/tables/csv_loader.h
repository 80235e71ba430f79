/* csv_loader.h - an instance of CSV() that loads.
 *
 * Its records are runs of whole rows. The first `measure` of each file works out the file's layout,
 * so the rows are cut rightly from the start, even in a pipe. `schema` leaves a note with each
 * column's Verdict. */
#pragma once

#include "csv_index.h"
#include "csv_styles.h"

#define CSV_FENCE "```" /* Markdown's, around a table that was pasted. */

/* What becomes of a row that looks like totals. */
typedef enum Totals {
    TOTALS_WARN,
    TOTALS_KEEP,
    TOTALS_DROP,
} Totals;

typedef struct CsvOptions {
    Dialect dialect; /* With no delimiter, unless it is given. */
    Spelling spelling;
    bool header;
    bool header_is_sure; /* The option says so. */
    Totals totals;
    int64_t skip;         /* Or -1. */
    const TrField *types; /* Or NULL. */
} CsvOptions;

typedef struct Layout {
    Dialect dialect;
    size_t header; /* Where in the file the header starts, or else the first row, */
    size_t body;   /* and where the rows do. */
    bool padded;   /* A space follows each of the header's delimiters, and so belongs to them. */
    bool fenced;   /* The file opens with CSV_FENCE. */
} Layout;

/* Neighbouring rows of one width. */
typedef struct CsvRun {
    uint32_t row;
    uint32_t count;
} CsvRun;

typedef struct CsvLoader {
    CsvOptions options;
    CsvIndex index;
    CsvRun *runs; /* The index's rows that belong to the table. */
    size_t run_count;
    size_t run_capacity;

    /* The file being measured. */
    Layout layout;
    bool has_layout;
    bool prefers_tabs;
} CsvLoader;

bool csv_read_options(TrCall *call, CsvOptions *options); /* False after failing the call. */

/* Works out loader->layout from the start of a file. False after failing the call. */
bool csv_find_layout(TrCall *call, CsvLoader *loader, const char *text, size_t length);

/* Visits a file's records, after working out its layout afresh. */
bool csv_visit(TrCall *call, const TrInputFile *file, TrVisit *visit, void *self);

/* Fills loader->runs from the index, for a table of `width` columns, and gives the number of rows,
 * or SIZE_MAX after failing the call. Given a scan, it reports rows that are too wide or may not be
 * data. */
size_t csv_keep_rows(TrCall *call, TrScan *scan, const Layout *layout, size_t width);

/* The clean names in a file's first record, from tr_alloc. It has no `fields` if there is no
 * header, and after failing the call. */
TrField csv_header_names(TrCall *call, CsvLoader *loader, TrValue record);

/* The field's place, or SIZE_MAX. The search starts at `likely`. */
size_t csv_find_name(const TrField *fields, size_t count, const char *name, size_t likely);
