/* arguments.h - what the three names' constructors ask for, in one form. */
#pragma once

#include "container.h"
#include "schema.h"

/* A descriptor's `data` points at one. It decides the types, the names and the options. */
typedef enum Dialect {
    DIALECT_TRUE_TYPES, /* Avro() */
    DIALECT_BUILTIN,
    DIALECT_PIGGYBANK,
} Dialect;

/* Piggybank's fieldN: the type to write one field with. */
typedef struct FieldChoice {
    size_t index;
    const char *type;
    const struct FieldChoice *next;
} FieldChoice;

typedef struct Arguments {
    Dialect dialect;
    TrValue reader_schema; /* These three are JSON, or null. */
    TrValue writer_schema;
    TrValue definitions; /* Where "def:" looks. */
    const FieldChoice *choices;
    const char *record_name;
    const char *name_space; /* Or NULL. */
    const AvroCodec *codec;
    int32_t precision, scale; /* Of the bigdecimals that are written. */
    bool recursive;
    bool double_colons;
    bool nullable;
    bool ignore_bad_files;
} Arguments;

/* In `open`. False after failing the call. */
bool arguments_read(TrCall *call, bool storing, Arguments *arguments);

/* Parses a schema that the script gave. NULL after failing the call. */
AvroType *arguments_parse_schema(TrCall *call, TrValue text);
