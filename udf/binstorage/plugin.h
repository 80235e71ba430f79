/* plugin.h - the callbacks, for the tables in plugin.c. */
#pragma once

#include <trotter/io.h>

size_t bin_storage_measure(TrCall *call, const char *bytes, size_t length);
const TrField *bin_storage_schema(TrCall *call, TrListing *listing);
void bin_storage_read_block(TrCall *call, TrScan *scan, TrBlock *block);
void bin_storage_prepare(TrCall *call, const TrField *schema, TrFolder *folder);
void bin_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output);
