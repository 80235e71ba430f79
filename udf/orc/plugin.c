#include "plugin.h"

#define READER                                                                                     \
    .open = orc_open_source, .schema = orc_schema, .begin_file = orc_begin_file,                   \
    .read_split = orc_read_stripe
#define WRITER                                                                                     \
    .open = orc_open_sink, .close = orc_close_sink, .prepare = orc_prepare,                        \
    .header = orc_write_header, .write = orc_write, .end_block = orc_end_stripe,                   \
    .footer = orc_write_footer

static const TrSource sources[] = {
    { .name = "ORC",
      .summary = "Reads ORC files, with their names and types.\n"
                 "Example: sales = LOAD 'sales.orc' USING ORC();",
      .flags = TR_PARALLEL | TR_TYPED | TR_PARTITIONS,
      .extensions = ".orc",
      READER },
    { .name = "OrcStorage",
      .summary = "Reads ORC files, with Apache Pig's types.\n"
                 "Example: sales = LOAD 'sales.orc' USING OrcStorage();",
      .flags = TR_PARALLEL | TR_TYPED,
      .data = "pig",
      READER },
    { 0 },
};

static const TrSink sinks[] = {
    { .name = "ORC",
      .summary = "Writes ORC files.\n"
                 "Options: compression= (snappy, zlib, zstd, lz4 or none) and partition=.\n"
                 "Example: STORE sales INTO 'out.orc' USING ORC('compression=zstd');",
      .flags = TR_PARALLEL | TR_PARTITIONS,
      .extensions = ".orc",
      WRITER },
    { .name = "OrcStorage",
      .summary = "Writes ORC files, with Apache Pig's options.",
      .flags = TR_PARALLEL,
      .data = "pig",
      WRITER },
    { 0 },
};

TR_PLUGIN(.package = "org.apache.pig.builtin", .sources = sources, .sinks = sinks)
