/* options.h - the arguments of PigStorage and TextLoader. */
#pragma once

#include "value/value.h"

typedef enum Tag {
    TAG_NONE,
    TAG_FILE,
    TAG_PATH,
} Tag;

typedef struct Delimited {
    char delimiter;
    Type empty;  /* What an empty field is: null, or for TextLoader a bytearray. */
    Tag tag;     /* What goes before the fields. */
    bool splits; /* A record is cut into fields; TextLoader's is not. */
    bool schema;
    bool no_schema;
    bool overwrite;
    bool partitions;
} Delimited;

/* Each leaves a Delimited in call->state. */
void pig_storage_open(TrCall *call); /* `data` is NULL, or options that are always given. */
void text_loader_open(TrCall *call);
