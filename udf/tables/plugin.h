/* plugin.h - the callbacks, for the tables in plugin.c. */
#pragma once

#include <trotter/io.h>

void csv_load_open(TrCall *call);
void csv_load_close(TrCall *call);
const char *csv_load_encoding(TrCall *call);
size_t csv_load_measure(TrCall *call, const char *bytes, size_t length);
const TrField *csv_load_schema(TrCall *call, TrListing *listing);
void csv_load_begin_file(TrCall *call, TrScan *scan);
void csv_load_block(TrCall *call, TrScan *scan, TrBlock *block);

void csv_store_open(TrCall *call);
void csv_store_prepare(TrCall *call, const TrField *schema, TrFolder *folder);
void csv_store_header(TrCall *call, TrOutput *output);
void csv_store_write(TrCall *call, const TrBatch *batch, TrOutput *output);

void json_load_open(TrCall *call);
void json_load_close(TrCall *call);
size_t json_load_measure(TrCall *call, const char *bytes, size_t length);
const TrField *json_load_schema(TrCall *call, TrListing *listing);
void json_load_block(TrCall *call, TrScan *scan, TrBlock *block);

void json_store_open(TrCall *call);
void json_store_prepare(TrCall *call, const TrField *schema, TrFolder *folder);
void json_store_write(TrCall *call, const TrBatch *batch, TrOutput *output);
