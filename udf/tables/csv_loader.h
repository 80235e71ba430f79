/* csv_loader.h - an instance of CSV() that loads.
 *
 * Its records are runs of whole rows. The first `measure` of each file works out the file's layout,
 * so the rows are cut rightly from the start, even in a pipe. `schema` leaves a note with a digit
 * for each column, its Style. */
#pragma once

#include "csv_index.h"
#include "csv_values.h"

typedef struct CsvOptions {
    Dialect dialect; /* With no delimiter, unless it is given. */
    Spelling spelling;
    bool header;
    int64_t skip;         /* Or -1. */
    const TrField *types; /* Or NULL. */
} CsvOptions;

typedef struct Layout {
    Dialect dialect;
    size_t header; /* Where in the file the header starts, or else the first row, */
    size_t body;   /* and where the rows do. */
} Layout;

typedef struct CsvLoader {
    CsvOptions options;
    CsvIndex index;
    uint32_t *kept; /* The index's rows, less the blank ones. */
    size_t kept_capacity;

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

/* The clean names in a file's first record, from tr_alloc. It has no `fields` if there is no
 * header, and after failing the call. */
TrField csv_header_names(TrCall *call, CsvLoader *loader, TrValue record);

/* The field's place, or SIZE_MAX. The search starts at `likely`. */
size_t csv_find_name(const TrField *fields, size_t count, const char *name, size_t likely);
