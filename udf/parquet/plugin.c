#include "plugin.h"

#define SOURCE_CALLBACKS                                                                           \
    .open = parquet_open_source, .close = parquet_close_source, .schema = parquet_schema,          \
    .begin_file = parquet_begin_file, .read_split = parquet_read_split

/* A name answers to each of its tails, so Apache Pig's older package, parquet.pig, is found too. */
static const TrSource sources[] = {
    { .name = "Parquet",
      .summary = "Reads Parquet files, with the names and types that they hold.\n"
                 "Example: sales = LOAD 'sales.parquet' USING Parquet();",
      .flags = TR_PARALLEL | TR_BINARY | TR_TYPED | TR_TRUSTED | TR_PARTITIONS,
      .extensions = ".parquet",
      SOURCE_CALLBACKS },
    { .name = "org.apache.parquet.pig.ParquetLoader",
      .summary = "Reads Parquet files with Apache Pig's types, in which times are numbers.\n"
                 "Example: sales = LOAD 'sales.parquet' USING ParquetLoader();",
      .flags = TR_PARALLEL | TR_BINARY | TR_TYPED | TR_TRUSTED,
      .data = "pig",
      SOURCE_CALLBACKS },
    { 0 },
};

#define SINK_CALLBACKS                                                                             \
    .open = parquet_open_sink, .close = parquet_close_sink, .prepare = parquet_prepare,            \
    .header = parquet_header, .write = parquet_write, .end_block = parquet_end_block,              \
    .footer = parquet_footer

static const TrSink sinks[] = {
    { .name = "Parquet",
      .summary = "Writes Parquet files. Options: compression=, scale= and partition=.\n"
                 "The codecs are snappy (the default), none, gzip, zstd, lz4 and brotli.\n"
                 "Example: STORE sales INTO 'out.parquet' USING Parquet('compression=zstd');",
      .flags = TR_PARALLEL | TR_PARTITIONS,
      .extensions = ".parquet",
      SINK_CALLBACKS },
    { .name = "org.apache.parquet.pig.ParquetStorer",
      .summary = "Writes a folder of Parquet files, with bags laid out as Apache Pig does.",
      .flags = TR_PARALLEL,
      .data = "pig",
      SINK_CALLBACKS },
    { 0 },
};

TR_PLUGIN(.sources = sources, .sinks = sinks)
