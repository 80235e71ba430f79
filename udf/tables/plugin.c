#include "plugin.h"

enum {
    TABLE_FLAGS = TR_PARALLEL | TR_PARTITIONS | TR_NEEDS_USING
};

static const TrSource sources[] = {
    { .name = "CSV",
      .summary =
          "Reads CSV, with names from its header and types from its values.\n"
          "The delimiter, title rows and decimal commas are worked out. Options:\n"
          "  'delimiter=;' 'quote=~' 'escape=\\\\'  One character each.\n"
          "  'header=false'            No header: the columns are c0, c1 and so on.\n"
          "  'skip=2'                  The lines above the header.\n"
          "  'totals=drop'             Leaves out rows of totals; 'totals=keep' does not warn.\n"
          "  'null=-'                  One more spelling of null.\n"
          "  'decimal=,'               The decimal mark.\n"
          "  'date=dd.MM.yyyy'         Columns that fit this pattern are datetimes.\n"
          "  'encoding=windows-1252'   If the file is not UTF-8.\n"
          "  'types=zip:chararray'     Types for some columns, with commas between.\n"
          "Example: sales = LOAD 'sales.csv' USING CSV('null=-');",
      .flags = TABLE_FLAGS | TR_TYPED | TR_TRUSTED,
      .extensions = ".csv .tsv",
      .open = csv_load_open,
      .close = csv_load_close,
      .encoding = csv_load_encoding,
      .measure = csv_load_measure,
      .schema = csv_load_schema,
      .begin_file = csv_load_begin_file,
      .read_block = csv_load_block },
    { .name = "JSON",
      .summary = "Reads JSON lines, an array or indented objects, with fields from their keys.\n"
                 "Objects become tuples, and arrays bags. The one option is a schema, which\n"
                 "takes keys by name: JSON('name:chararray, at:(lon:double, lat:double)').\n"
                 "Example: films = LOAD 'films.json' USING JSON();",
      .flags = TABLE_FLAGS | TR_TYPED | TR_TRUSTED,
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
      .summary = "Writes CSV with a header. A location that ends in .csv or .tsv is one file.\n"
                 "Options: delimiter=, quote=, header=false, null=, decimal= and partition=.\n"
                 "Example: STORE sales INTO 'out.csv' USING CSV('delimiter=;');",
      .flags = TABLE_FLAGS,
      .extensions = ".csv .tsv",
      .open = csv_store_open,
      .prepare = csv_store_prepare,
      .header = csv_store_header,
      .write = csv_store_write },
    { .name = "JSON",
      .summary = "Writes JSON lines. A location that ends in .json or .jsonl is one file.\n"
                 "The one option is 'partition=a,b'.\n"
                 "Example: STORE sales INTO 'out.jsonl' USING JSON();",
      .flags = TABLE_FLAGS,
      .extensions = ".json .jsonl",
      .open = json_store_open,
      .prepare = json_store_prepare,
      .write = json_store_write },
    { 0 },
};

TR_PLUGIN(.package = "trotter", .sources = sources, .sinks = sinks)
