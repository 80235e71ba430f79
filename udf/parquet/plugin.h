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
