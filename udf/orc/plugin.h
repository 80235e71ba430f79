/* plugin.h - ORC files, under two names that share one reader and one writer. */
#pragma once

#include <trotter/io.h>

/* Whether the call is OrcStorage, which has Apache Pig's types and options, or ORC. */
static inline bool is_orc_storage(const TrCall *call)
{
    return call->data != NULL;
}

void orc_open_source(TrCall *call);
const TrField *orc_schema(TrCall *call, TrListing *listing);
void orc_begin_file(TrCall *call, TrScan *scan);
void orc_read_stripe(TrCall *call, TrScan *scan, const TrSplit *split);

void orc_open_sink(TrCall *call);
void orc_close_sink(TrCall *call);
void orc_prepare(TrCall *call, const TrField *schema, TrFolder *folder);
void orc_write_header(TrCall *call, TrOutput *output);
void orc_write(TrCall *call, const TrBatch *batch, TrOutput *output);
TrValue orc_end_stripe(TrCall *call, TrOutput *output);
void orc_write_footer(TrCall *call, const TrStoredBlock *const *stripes, size_t count,
                      TrOutput *output);
