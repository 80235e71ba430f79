/* plugin.h - the callbacks, for the tables in plugin.c. */
#pragma once

#include <trotter/io.h>

void json_loader_open(TrCall *call);
void json_loader_close(TrCall *call);
const TrField *json_loader_schema(TrCall *call, TrListing *listing);
void json_begin_file(TrCall *call, TrScan *scan);
void json_end_file(TrCall *call, TrScan *scan);
void json_read_block(TrCall *call, TrScan *scan, TrBlock *block);

void json_storage_open(TrCall *call);
void json_storage_prepare(TrCall *call, const TrField *schema, TrFolder *folder);
void json_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output);
