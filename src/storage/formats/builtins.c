#include "storage/formats/formats.h"

static const TrLoader loaders[] = {
    { .name = "PigStorage",
      .summary = "Reads lines of fields with one delimiter between them, a tab by default.",
      .flags = TR_PARALLEL,
      .open = pig_storage_open,
      .schema = pig_storage_schema },
    { .name = "PigStreaming",
      .summary = "Reads a command's output as PigStorage would.",
      .flags = TR_PARALLEL,
      .open = pig_storage_open },
    { .name = "TextLoader",
      .summary = "Reads each line as one field.",
      .flags = TR_PARALLEL,
      .open = text_loader_open },
    { .name = "JsonLoader",
      .summary = "Reads one JSON object a line, into the fields that its argument lists.",
      .flags = TR_PARALLEL,
      .open = json_loader_open,
      .close = json_loader_close,
      .schema = json_loader_schema,
      .read = json_loader_read },
    { .name = "BinStorage",
      .summary = "Reads Apache Pig's binary rows, which keep their types.",
      .flags = TR_PARALLEL | TR_BINARY,
      .schema = bin_storage_schema,
      .measure = bin_storage_measure,
      .read = bin_storage_read },
    { 0 },
};

static const TrStorer storers[] = {
    { .name = "PigStorage",
      .summary = "Writes lines of fields with one delimiter between them, a tab by default.",
      .flags = TR_PARALLEL,
      .open = pig_storage_open,
      .prepare = pig_storage_prepare,
      .write = pig_storage_write },
    { .name = "PigStreaming",
      .summary = "Writes a command's input as PigStorage would.",
      .flags = TR_PARALLEL,
      .open = pig_storage_open,
      .write = pig_storage_write },
    { .name = "PigDump",
      .summary = "Writes each row in parentheses, as DUMP prints it.",
      .flags = TR_PARALLEL,
      .write = dump_write },
    { .name = "JsonStorage",
      .summary = "Writes one JSON object a line, with the schema beside them.",
      .flags = TR_PARALLEL,
      .open = json_storage_open,
      .prepare = json_storage_prepare,
      .write = json_storage_write },
    { .name = "BinStorage",
      .summary = "Writes Apache Pig's binary rows, which keep their types.",
      .flags = TR_PARALLEL,
      .write = bin_storage_write },
    { 0 },
};

const TrPlugin *storage_builtins(void)
{
    static const TrPlugin tables = {
        .version = TR_VERSION,
        .package = "org.apache.pig.builtin",
        .loaders = loaders,
        .storers = storers,
    };
    return &tables;
}
