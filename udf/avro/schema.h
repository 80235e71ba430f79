/* schema.h - Avro's schemas, parsed from JSON into memory from tr_alloc.
 * A named type is one object wherever it is used, so a recursive schema has cycles. */
#pragma once

#include <trotter/udf.h>

enum {
    DEEPEST_AVRO = 200,
    MOST_AVRO_FIELDS = 100000, /* With named types written out at each use. */
};

typedef enum AvroKind {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_INT,
    AVRO_LONG,
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES,
    AVRO_STRING,
    AVRO_FIXED,
    AVRO_ENUM,
    AVRO_RECORD,
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_UNION,
} AvroKind;

extern const char *const avro_kind_names[];

typedef enum Logical {
    LOGICAL_NONE,
    LOGICAL_DECIMAL,
    LOGICAL_BIG_DECIMAL, /* Each value has its own scale. */
    LOGICAL_UUID,
    LOGICAL_DATE,
    LOGICAL_TIME,
    LOGICAL_TIMESTAMP,
} Logical;

/* A record's field, a union's branch or an enum's symbol. */
typedef struct AvroMember {
    const char *name;
    struct AvroType *type;
    const char **aliases;
    size_t alias_count;
    TrValue fallback; /* A field's default in Avro's encoding, or null. */
} AvroMember;

typedef struct AvroType {
    AvroKind kind;
    Logical logical;
    const char *name; /* Without its namespace. An unnamed type has its kind's. */
    AvroMember *members;
    size_t count;
    struct AvroType *item; /* Of an array or a map. */
    uint64_t size;         /* Of a fixed. */
    int32_t precision, scale;
    int64_t per_millisecond;    /* Of a time or a timestamp. */
    const char *fallback;       /* An enum's default, or NULL. */
    size_t empty_values;        /* If it takes no bytes, how many values it stands for. */
    const TrField *columns;     /* A record's clean names. */
    bool is_open;               /* A walk is inside this record. */
    struct Step *untyped_steps; /* Those that were planned for this record. */
} AvroType;

/* A file's schema needs no defaults, so they are read only `with_defaults`. Gives NULL and a
 * `fault` that lasts as long as a value. */
AvroType *avro_parse(TrCall *call, TrValue text, bool with_defaults, const char **fault);

/* A union's branches other than null. */
size_t avro_branch_count(const AvroType *type);
/* T for a union of T and perhaps null, and otherwise the type itself. */
AvroType *avro_without_null(AvroType *type);

/* From tr_alloc, so NULL if the call has failed. */
static inline void *alloc_zeroed(TrCall *call, size_t count, size_t size)
{
    void *memory = tr_alloc(call, count * size + 1);
    return memory ? memset(memory, 0, count * size) : NULL;
}
