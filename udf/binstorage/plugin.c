#include "plugin.h"

static const TrSource sources[] = {
    { .name = "BinStorage",
      .summary = "Reads Apache Pig's binary rows, which keep their types.\n"
                 "Example: sales = LOAD 'saved' USING BinStorage() AS (shop, amount);",
      .flags = TR_PARALLEL | TR_BINARY,
      .schema = bin_storage_schema,
      .measure = bin_storage_measure,
      .read_block = bin_storage_read_block },
    { 0 },
};

static const TrSink sinks[] = {
    { .name = "BinStorage",
      .summary = "Writes Apache Pig's binary rows, which keep their types.",
      .flags = TR_PARALLEL,
      .prepare = bin_storage_prepare,
      .write = bin_storage_write },
    { 0 },
};

TR_PLUGIN(.package = "org.apache.pig.builtin", .sources = sources, .sinks = sinks)
