#include "format/sinks.h"
#include "format/sources.h"
#include "format/spec.h"
#include "format/text/options.h"

/* It is piggybank's, but a plugin cannot reach PigStorage. */
#define PIG_STORAGE_SCHEMA "org.apache.pig.piggybank.storage.PigStorageSchema"

static const TrSource sources[] = {
    { .name = "PigStorage",
      .summary = "Reads lines of fields with one delimiter between them, a tab by default.\n"
                 "Quotes mean nothing to it, so use CSV() for CSV. A second argument may have\n"
                 "-schema, -noschema, -tagFile, -tagPath and -partitions.\n"
                 "Example: logins = LOAD 'logins' USING PigStorage('|', '-tagFile');",
      .flags = TR_PARALLEL | TR_DELIMITED | TR_STORED_SCHEMA,
      .open = pig_loader_open,
      .schema = pig_loader_schema,
      .close = text_reader_close,
      .read_block = text_read_block },
    { .name = PIG_STORAGE_SCHEMA,
      .summary = "PigStorage with -schema.",
      .flags = TR_PARALLEL | TR_DELIMITED | TR_STORED_SCHEMA,
      .data = "-schema",
      .open = pig_loader_open,
      .schema = pig_loader_schema,
      .close = text_reader_close,
      .read_block = text_read_block },
    { .name = "PigStreaming",
      .summary = "Reads a command's output as PigStorage would.",
      .flags = TR_PARALLEL,
      .open = pig_loader_open,
      .close = text_reader_close,
      .read_block = text_read_block },
    { .name = "TextLoader",
      .summary = "Reads each line as one field.\n"
                 "Example: lines = LOAD 'notes.txt' USING TextLoader() AS (line:chararray);",
      .flags = TR_PARALLEL | TR_WHOLE_LINES,
      .open = line_loader_open,
      .close = text_reader_close,
      .read_block = text_read_block },
    { 0 },
};

static const TrSink sinks[] = {
    { .name = "PigStorage",
      .summary = "Writes lines of fields with one delimiter between them, a tab by default.\n"
                 "A second argument may have -schema and -overwrite true.\n"
                 "Example: STORE sales INTO 'out' USING PigStorage('|', '-schema');",
      .flags = TR_PARALLEL,
      .open = pig_storage_open,
      .prepare = pig_storage_prepare,
      .write = pig_storage_write },
    { .name = PIG_STORAGE_SCHEMA,
      .summary = "PigStorage with -schema.",
      .flags = TR_PARALLEL,
      .data = "-schema",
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
    { 0 },
};

const TrPlugin *storage_builtins(void)
{
    static const TrPlugin tables = {
        .version = TR_VERSION,
        .package = "org.apache.pig.builtin",
        .sources = sources,
        .sinks = sinks,
    };
    return &tables;
}
