/* plugin.h - the callbacks that Avro() and both AvroStorages share. */
#pragma once

#include <trotter/io.h>

void avro_open_source(TrCall *call);
void avro_close_source(TrCall *call);
const TrField *avro_schema(TrCall *call, TrListing *listing);
void avro_begin_file(TrCall *call, TrScan *scan);
void avro_read_split(TrCall *call, TrScan *scan, const TrSplit *split);

void avro_open_sink(TrCall *call);
void avro_close_sink(TrCall *call);
void avro_prepare(TrCall *call, const TrField *schema, TrFolder *folder);
void avro_header(TrCall *call, TrOutput *output);
void avro_write(TrCall *call, const TrBatch *batch, TrOutput *output);
TrValue avro_end_block(TrCall *call, TrOutput *output);
