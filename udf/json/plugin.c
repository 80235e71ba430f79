#include "plugin.h"

static const TrSource sources[] = {
    { .name = "JsonLoader",
      .summary = "Reads one JSON object a line, into the fields that its argument lists.\n"
                 "With no argument, .pig_schema has them. JSON() needs neither.\n"
                 "Example: films = LOAD 'films.jsonl' USING JsonLoader('title:chararray');",
      .flags = TR_PARALLEL,
      .open = json_loader_open,
      .close = json_loader_close,
      .schema = json_loader_schema,
      .begin_file = json_begin_file,
      .end_file = json_end_file,
      .read_block = json_read_block },
    { 0 },
};

static const TrSink sinks[] = {
    { .name = "JsonStorage",
      .summary = "Writes one JSON object a line, with the schema beside them.",
      .flags = TR_PARALLEL,
      .open = json_storage_open,
      .prepare = json_storage_prepare,
      .write = json_storage_write },
    { 0 },
};

TR_PLUGIN(.package = "org.apache.pig.builtin", .sources = sources, .sinks = sinks)
