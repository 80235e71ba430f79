/* formats.h - the builtin loaders and storers, as the table in builtins.c and the rest of this
 * layer see them. They are written against udf.h, and reach behind it where that is faster. */
#ifndef TROTTER_FORMAT_FORMATS_H
#define TROTTER_FORMAT_FORMATS_H

#include "format/decode.h"

/* ---- delimited.c: PigStorage, TextLoader and DUMP ---- */

typedef enum Tag {
    TAG_NONE,
    TAG_FILE,
    TAG_PATH,
} Tag;

/* The state of an instance. */
typedef struct Delimited {
    char delimiter;
    Type empty;  /* What an empty field is: null, or for TextLoader a bytearray. */
    Tag tag;     /* What goes before the fields. */
    bool splits; /* A record is cut into fields; TextLoader's is not. */
    bool schema;
    bool no_schema;
    bool overwrite;
} Delimited;

/* Where its records are lines, such a loader's `read` is not used. In its place, delimited_read
 * fills the decoder's batch from its index. */
bool loader_is_delimited(const TrLoader *loader);
void delimited_read(const Delimited *format, Decoder *decoder, const char *text);

Value delimited_read_record(TrCall *call, Value record, const TrInput *input);

void pig_storage_open(TrCall *call); /* `data` is NULL, or options that are always given. */
const Field *pig_storage_schema(TrCall *call, const char *path);
void pig_storage_prepare(TrCall *call, const Field *schema, TrFolder *folder);
void pig_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output);
void text_loader_open(TrCall *call);
void dump_write(TrCall *call, const TrBatch *batch, TrOutput *output);

/* ---- json_load.c and json_store.c ---- */

extern const TrSurvey json_loader_survey;

void json_loader_open(TrCall *call);
void json_loader_close(TrCall *call);
const Field *json_loader_schema(TrCall *call, const char *path);
Value json_loader_read(TrCall *call, Value record, const TrInput *input);
void json_storage_open(TrCall *call);
void json_storage_prepare(TrCall *call, const Field *schema, TrFolder *folder);
void json_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output);

/* ---- binary.c ---- */

size_t bin_storage_measure(TrCall *call, const char *bytes, size_t length);
Value bin_storage_read(TrCall *call, Value record, const TrInput *input);
const Field *bin_storage_schema(TrCall *call, const char *path);
void bin_storage_prepare(TrCall *call, const Field *schema, TrFolder *folder);
void bin_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output);

/* ---- pig_schema.c: the files that describe a stored folder ---- */

/* The schema in the folder `path`, or beside the file `path`, in the call's memory. NULL if there
 * is none, and after failing the call. */
const Field *pig_schema_read(TrCall *call, const char *path);
void pig_schema_print(Buffer *out, const StoreSpec *spec);
void pig_header_print(Buffer *out, const Field *schema, char delimiter);

/* Apache Pig's numbers for the types, which BinStorage uses too. Null for an unknown one. */
uint8_t pig_type_code(Type type);
Type pig_code_type(int64_t code);

#endif
