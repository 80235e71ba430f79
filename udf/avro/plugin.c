#include "plugin.h"

#include "arguments.h"

static const Dialect own = DIALECT_TRUE_TYPES, builtin = DIALECT_BUILTIN,
                     piggybank = DIALECT_PIGGYBANK;

#define SOURCE                                                                                     \
    .open = avro_open_source, .close = avro_close_source, .schema = avro_schema,                   \
    .begin_file = avro_begin_file, .read_split = avro_read_split
#define SINK                                                                                       \
    .open = avro_open_sink, .close = avro_close_sink, .prepare = avro_prepare,                     \
    .header = avro_header, .write = avro_write, .end_block = avro_end_block

/* A bare AvroStorage finds the first row of that name. */
static const TrSource sources[] = {
    { .name = "Avro",
      .summary = "Reads Avro files, with datetimes and bigdecimals for their logical types.\n"
                 "Example: sales = LOAD 'sales.avro' USING Avro();",
      .flags = TR_PARALLEL | TR_TYPED | TR_PARTITIONS,
      .extensions = ".avro",
      .data = &own,
      SOURCE },
    { .name = "builtin.AvroStorage",
      .summary = "Reads Avro files with Apache Pig's types.\n"
                 "AvroStorage('SCHEMA', 'OPTIONS') reads with that schema, or -f SCHEMA_FILE.\n"
                 "Example: sales = LOAD 'sales.avro' USING AvroStorage();",
      .flags = TR_PARALLEL | TR_TYPED,
      .data = &builtin,
      SOURCE },
    { .name = "piggybank.storage.avro.AvroStorage",
      .summary = "Reads Avro files with piggybank's types.",
      .flags = TR_PARALLEL | TR_TYPED,
      .data = &piggybank,
      SOURCE },
    { 0 },
};

static const TrSink sinks[] = {
    { .name = "Avro",
      .summary = "Writes Avro files, with logical types for datetimes and big numbers.\n"
                 "Options: compression= (snappy by default), precision=, scale=, partition=.\n"
                 "Example: STORE sales INTO 'out.avro' USING Avro('compression=zstandard');",
      .flags = TR_PARALLEL | TR_PARTITIONS,
      .extensions = ".avro",
      .data = &own,
      SINK },
    { .name = "builtin.AvroStorage",
      .summary = "Writes Avro files as Apache Pig does.",
      .flags = TR_PARALLEL,
      .data = &builtin,
      SINK },
    { .name = "piggybank.storage.avro.AvroStorage",
      .summary = "Writes Avro files as piggybank does.",
      .flags = TR_PARALLEL,
      .data = &piggybank,
      SINK },
    { 0 },
};

TR_PLUGIN(.package = "org.apache.pig", .sources = sources, .sinks = sinks)
