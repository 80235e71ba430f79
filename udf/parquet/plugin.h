/* plugin.h - the callbacks of the Parquet sources and sinks. */
#pragma once

#include <trotter/io.h>

/* The descriptors of Apache Pig's names have `data`, and ours have none. */
static inline bool has_pig_name(const TrCall *call)
{
    return call->data != NULL;
}

void parquet_open_source(TrCall *call);
void parquet_close_source(TrCall *call);
const TrField *parquet_schema(TrCall *call, TrListing *listing);
void parquet_begin_file(TrCall *call, TrScan *scan);
void parquet_read_split(TrCall *call, TrScan *scan, const TrSplit *split);

void parquet_open_sink(TrCall *call);
void parquet_close_sink(TrCall *call);
void parquet_prepare(TrCall *call, const TrField *schema, TrFolder *folder);
void parquet_header(TrCall *call, TrOutput *output);
void parquet_write(TrCall *call, const TrBatch *batch, TrOutput *output);
TrValue parquet_end_block(TrCall *call, TrOutput *output);
void parquet_footer(TrCall *call, const TrStoredBlock *const *blocks, size_t count,
                    TrOutput *output);
