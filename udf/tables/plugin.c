#include "plugin.h"

enum {
    TABLE_FLAGS = TR_PARALLEL | TR_PARTITIONS | TR_NEEDS_USING
};

static const TrSource sources[] = {
    { .name = "CSV",
      .summary = "Reads CSV, with names from its header and types from its values.",
      .flags = TABLE_FLAGS | TR_TYPED,
      .extensions = ".csv .tsv",
      .open = csv_load_open,
      .close = csv_load_close,
      .encoding = csv_load_encoding,
      .measure = csv_load_measure,
      .schema = csv_load_schema,
      .begin_file = csv_load_begin_file,
      .read_block = csv_load_block },
    { 0 },
};

static const TrSink sinks[] = {
    { .name = "CSV",
      .summary = "Writes CSV with a header. A location that ends in .csv or .tsv is one file.",
      .flags = TABLE_FLAGS,
      .extensions = ".csv .tsv",
      .open = csv_store_open,
      .prepare = csv_store_prepare,
      .header = csv_store_header,
      .write = csv_store_write },
    { 0 },
};

TR_PLUGIN(.package = "trotter", .sources = sources, .sinks = sinks)
