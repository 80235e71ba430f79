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
    { .name = "JSON",
      .summary = "Reads JSON lines, an array or indented objects, with fields from their keys.",
      .flags = TABLE_FLAGS | TR_TYPED,
      .extensions = ".json .jsonl .ndjson",
      .open = json_load_open,
      .close = json_load_close,
      .measure = json_load_measure,
      .schema = json_load_schema,
      .read_block = json_load_block },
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
    { .name = "JSON",
      .summary = "Writes JSON lines. A location that ends in .json or .jsonl is one file.",
      .flags = TABLE_FLAGS,
      .extensions = ".json .jsonl",
      .open = json_store_open,
      .prepare = json_store_prepare,
      .write = json_store_write },
    { 0 },
};

TR_PLUGIN(.package = "trotter", .sources = sources, .sinks = sinks)
