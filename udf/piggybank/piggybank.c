/* piggybank.c - what the plugin offers, under the class names of Apache Pig's piggybank. */
#include "piggybank.h"

#include <trotter/io.h>

static const TrLoader loaders[] = {
    { .name = "storage.CSVExcelStorage",
      .summary = "Reads CSV as spreadsheets write it.\n"
                 "Arguments: the delimiter; 'NO_MULTILINE' or 'YES_MULTILINE'; 'NOCHANGE';\n"
                 "and 'SKIP_INPUT_HEADER' or 'READ_INPUT_HEADER'. CSV() needs none of them.\n"
                 "Example: sales = LOAD 'sales.csv' USING CSVExcelStorage(',');",
      .flags = TR_PARALLEL | TR_CSV,
      .open = csv_excel_open,
      .has_lines = csv_has_lines,
      .measure = csv_measure,
      .read = csv_read },
    { .name = "storage.CSVLoader",
      .summary = "Reads CSV with commas and one row a line.\n"
                 "Example: sales = LOAD 'sales.csv' USING CSVLoader();",
      .flags = TR_PARALLEL | TR_CSV,
      .open = csv_loader_open,
      .read = csv_read },
    { .name = "storage.FixedWidthLoader",
      .summary = "Cuts each line at fixed columns.\n"
                 "Arguments: the ranges, from 1; 'USE_HEADER' or 'SKIP_HEADER'; a schema.\n"
                 "Example: marks = LOAD 'marks.txt' USING FixedWidthLoader('1-4, 6, 8-');",
      .flags = TR_PARALLEL,
      .open = fixed_loader_open,
      .schema = fixed_schema,
      .read = fixed_read },
    { .name = "storage.MyRegExLoader",
      .summary = "Gives the groups of a regular expression, for each line that it matches.\n"
                 "Example: pairs = LOAD 'app.conf' USING MyRegExLoader('(.*)=(.*)');",
      .flags = TR_PARALLEL,
      .open = regex_loader_open,
      .read = regex_loader_read },
    { .name = "storage.apachelog.CommonLogLoader",
      .summary = "Reads a web server's access log in the common format.\n"
                 "Example: hits = LOAD 'access.log' USING CommonLogLoader();",
      .flags = TR_PARALLEL,
      .data = common_log_pattern,
      .open = regex_loader_open,
      .read = regex_loader_read },
    { .name = "storage.apachelog.CombinedLogLoader",
      .summary = "Reads an access log that has referrers and user agents too.\n"
                 "Example: hits = LOAD 'access.log' USING CombinedLogLoader();",
      .flags = TR_PARALLEL,
      .data = combined_log_pattern,
      .open = regex_loader_open,
      .read = regex_loader_read },
    { .name = "storage.XMLLoader",
      .summary = "Gives each element of one name as a row of text.\n"
                 "Example: books = LOAD 'books.xml' USING XMLLoader('book');",
      .flags = TR_PARALLEL,
      .open = xml_loader_open,
      .measure = xml_measure,
      .read = xml_read },
    { 0 },
};

static const TrStorer storers[] = {
    { .name = "storage.CSVExcelStorage",
      .summary = "Writes CSV for spreadsheets.",
      .flags = TR_PARALLEL,
      .open = csv_excel_open,
      .prepare = csv_prepare,
      .header = csv_header,
      .write = csv_write },
    { .name = "storage.FixedWidthStorer",
      .summary = "Writes each field at fixed columns.",
      .flags = TR_PARALLEL,
      .open = fixed_storer_open,
      .prepare = fixed_prepare,
      .header = fixed_header,
      .write = fixed_write },
    { .name = "storage.MultiStorage",
      .summary = "Writes a subfolder for each value of a key.",
      .flags = TR_PARALLEL,
      .open = multi_open,
      .prepare = multi_prepare,
      .route = multi_route,
      .write = multi_write },
    { 0 },
};

TR_PLUGIN(.package = "org.apache.pig.piggybank", .functions = piggybank_functions,
          .loaders = loaders, .storers = storers)
