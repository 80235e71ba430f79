#include "plugin.h"

#define SOURCE_CALLBACKS                                                                           \
    .open = parquet_open_source, .close = parquet_close_source, .schema = parquet_schema,          \
    .begin_file = parquet_begin_file, .read_split = parquet_read_split

/* A name answers to each of its tails, so Apache Pig's older package, parquet.pig, is found too. */
static const TrSource sources[] = {
    { .name = "Parquet",
      .summary = "Reads Parquet files, with the names and types that they hold.",
      .flags = TR_PARALLEL | TR_BINARY | TR_TYPED | TR_PARTITIONS,
      .extensions = ".parquet",
      SOURCE_CALLBACKS },
    { .name = "org.apache.parquet.pig.ParquetLoader",
      .summary = "Reads Parquet files with Apache Pig's types, in which times are numbers.",
      .flags = TR_PARALLEL | TR_BINARY | TR_TYPED,
      .data = "pig",
      SOURCE_CALLBACKS },
    { 0 },
};

TR_PLUGIN(.sources = sources)
