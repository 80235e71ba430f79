/* piggybank.h - the callbacks that the tables in piggybank.c list, and what they share. */
#ifndef TROTTER_PIGGYBANK_H
#define TROTTER_PIGGYBANK_H

#include <trotter/udf.h>

extern const TrFunction piggybank_functions[]; /* In functions.c. */

/* ---- formats.c: for all loaders and storers ---- */

/* Zeroed state for an instance that has between `least` and `most` options; NULL after failing. */
void *open_state(TrCall *call, size_t size, size_t least, size_t most);
/* The place of an option in a list of words with blanks between, in any letter case. It is 0 when
 * the option is not given, and after failing the call on another word. */
size_t choose_word(TrCall *call, size_t option, const char *words);
size_t count_items(const char *list); /* With commas between them. */
/* Steps over blanks, and over a number of up to nine digits if there is one. */
bool take_number(const char **at, size_t *number);
TrValue field_names(TrCall *call, const TrField *schema); /* As a row. */

/* A tuple that borrows `fields`, which come from tr_alloc. */
static inline TrValue tuple_of(const TrValue *fields, size_t count)
{
    return (TrValue){ .type = TR_TUPLE, .length = (uint32_t)count, .as.fields = fields };
}

static inline TrValue bytes_between(const char *start, const char *end)
{
    return (TrValue){ .type = TR_BYTEARRAY, .length = (uint32_t)(end - start), .as.text = start };
}

/* As STORE prints it; empty for null. */
static inline TrValue printed(TrCall *call, TrValue value)
{
    if (value.type != TR_CHARARRAY && value.type != TR_BYTEARRAY)
        value = tr_cast(call, value, TR_CHARARRAY);
    return value.type == TR_NULL ? (TrValue){ .type = TR_CHARARRAY, .as.text = "" } : value;
}

/* ---- csv.c ---- */

void csv_excel_open(TrCall *call);
void csv_loader_open(TrCall *call);
bool csv_has_lines(TrCall *call);
size_t csv_measure(TrCall *call, const char *bytes, size_t length);
TrValue csv_read(TrCall *call, TrValue record, const TrInput *input);
void csv_prepare(TrCall *call, const TrField *schema, TrFolder *folder);
void csv_header(TrCall *call, TrOutput *output);
void csv_write(TrCall *call, TrValue row, TrOutput *output);

/* ---- fixed_width.c ---- */

void fixed_loader_open(TrCall *call);
const TrField *fixed_schema(TrCall *call, const char *path);
TrValue fixed_read(TrCall *call, TrValue record, const TrInput *input);
void fixed_storer_open(TrCall *call);
void fixed_prepare(TrCall *call, const TrField *schema, TrFolder *folder);
void fixed_header(TrCall *call, TrOutput *output);
void fixed_write(TrCall *call, TrValue row, TrOutput *output);

/* ---- multi_storage.c ---- */

void multi_open(TrCall *call);
void multi_prepare(TrCall *call, const TrField *schema, TrFolder *folder);
TrValue multi_route(TrCall *call, TrValue row);
void multi_write(TrCall *call, TrValue row, TrOutput *output);

/* ---- regex_loader.c: `data` is the pattern, or NULL to take it from the options ---- */

extern const char common_log_pattern[];
extern const char combined_log_pattern[];
void regex_loader_open(TrCall *call);
TrValue regex_loader_read(TrCall *call, TrValue record, const TrInput *input);

/* ---- xml_loader.c and xpath.c ---- */

void xml_loader_open(TrCall *call);
size_t xml_measure(TrCall *call, const char *bytes, size_t length);
TrValue xml_read(TrCall *call, TrValue record, const TrInput *input);

void xpath_open(TrCall *call);
void xpath_close(TrCall *call);
TrValue xpath_first(TrCall *call, const TrValue *args);
TrValue xpath_all(TrCall *call, const TrValue *args);

#endif
