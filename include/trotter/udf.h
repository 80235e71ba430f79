/* udf.h - all that a Trotter plugin needs. docs/plugins.md teaches it by example.
 *
 * A plugin is a shared object that lists its functions, loaders and storers in tables:
 *
 *     static TrValue twice(TrCall *call, const TrValue *args)
 *     {
 *         (void)call;
 *         return tr_long(2 * args[0].as.integer);
 *     }
 *     static const TrFunction functions[] = {
 *         { .name = "Twice", .takes = "long", .returns = "long", .eval = twice,
 *           .flags = TR_PURE | TR_SKIP_NULLS },
 *         { 0 },
 *     };
 *     TR_PLUGIN(.package = "com.example", .functions = functions)
 *
 * Memory. A plugin frees no value. Every value that it is given or makes lasts until the callback
 * returns, and a returned value for as long as Trotter needs it. Values are read-only.
 * Failure. tr_fail ends the run. When memory runs out, the run is failed for you and the tr_
 * function returns null or NULL.
 * Threads. No two callbacks ever run on one TrCall at the same time. */
#ifndef TROTTER_UDF_H
#define TROTTER_UDF_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Goes up when a struct here grows at its end. Trotter loads plugins up to its own version. */
#define TR_VERSION 2

/* ---- Values ---- */

/* Values of different types sort in this order. */
typedef enum TrType {
    TR_NULL,
    TR_BOOLEAN,    /* as.integer: 0 or 1 */
    TR_INT,        /* as.integer */
    TR_LONG,       /* as.integer */
    TR_FLOAT,      /* as.real */
    TR_DOUBLE,     /* as.real */
    TR_DATETIME,   /* as.integer: milliseconds since 1970 in UTC; zone */
    TR_BYTEARRAY,  /* as.text, length; as a declared type it means "untyped" */
    TR_CHARARRAY,  /* as.text, length: UTF-8, with no NUL after it */
    TR_BIGINTEGER, /* as.text, length: its printed form */
    TR_BIGDECIMAL, /* as.text, length: its printed form, which keeps the scale */
    TR_MAP,        /* as.fields: chararray key, value, key, value...; length counts the pairs */
    TR_TUPLE,      /* as.fields, length */
    TR_BAG,        /* read it with tr_bag_read */
} TrType;

typedef struct TrBag TrBag;

typedef struct TrZone {
    signed offset : 18; /* Seconds ahead of UTC at this instant. */
    unsigned id : 14;   /* Trotter's number for a named zone; 0 for a fixed offset. */
} TrZone;

/* Zeroed, it is null. */
typedef struct TrValue {
    TrType type;
    __extension__ union {
        uint32_t length;
        TrZone zone;
    };
    union {
        int64_t integer;
        double real;
        const char *text;
        const struct TrValue *fields;
        const TrBag *bag;
    } as;
} TrValue;

/* A name and a type. The schema of a relation is a field of type TR_TUPLE. */
typedef struct TrField {
    const char *name; /* NULL when it has none. */
    TrType type;
    /* The fields of a tuple or of a bag's tuples, or the one type of a map's values. NULL when
     * they are not known. */
    const struct TrField *fields;
    size_t count;
    const char *tuple_name; /* What a bag calls its tuples, or NULL. */
} TrField;

/* ---- Calls ---- */

typedef struct TrHost TrHost;

/* One use of a function, loader or storer in a script, on one thread. */
typedef struct TrCall {
    const TrHost *host;
    void *state;                /* Yours: set it in open, release it in close. */
    const void *data;           /* The descriptor's `data`. */
    const char *const *options; /* The constructor's arguments, from DEFINE or USING. */
    size_t option_count;
    const TrField *params; /* The arguments' names and types, after implicit casts. */
    size_t param_count;
    size_t arg_count; /* Of this row. It differs from param_count where `*` has no schema. */
    const TrField *result;
} TrCall;

typedef struct TrBagBuilder TrBagBuilder;
typedef struct TrRegex TrRegex;

/* An instance of one of Trotter's own functions. Its callbacks take `call`. */
typedef struct TrBuiltin {
    TrCall *call;
    const struct TrFunction *function;
} TrBuiltin;

/* A place in a bag. A copy reads on from there by itself. The members are Trotter's. */
typedef struct TrBagReader {
    const TrValue *next;
    const TrValue *end;
    const void *block;
    bool (*advance)(struct TrBagReader *reader);
} TrBagReader;

/* Why something is counted for the closing summary. The texts are copied, so they may be made on
 * the spot. All that are counted at one place in the script with the same `text` share a line. */
typedef struct TrCause {
    const char *text; /* Such as "a time without an hour became null". */
    const char *hint; /* The repair, in whole sentences, or NULL. */
    bool harmless;    /* It is reported, but does not fail --strict. */
} TrCause;

/* Trotter's services; call them through the tr_ functions below. It grows only at its end. */
struct TrHost {
    void *(*alloc)(TrCall *call, size_t size);
    void (*fail)(TrCall *call, const char *format, va_list args);
    void (*warn)(TrCall *call, const char *cause, TrValue sample);
    TrValue (*copy)(TrCall *call, TrType type, const void *items, size_t count);
    TrValue (*cast)(TrCall *call, TrValue value, const TrField *type);
    int (*compare)(TrCall *call, TrValue a, TrValue b);
    const TrField *(*parse_schema)(TrCall *call, const char *text);
    uint64_t (*bag_size)(TrValue bag);
    TrBagReader (*bag_read)(TrValue bag);
    TrBagBuilder *(*bag_begin)(TrCall *call);
    void (*bag_add)(TrBagBuilder *builder, const TrValue *fields, size_t count);
    TrValue (*bag_end)(TrBagBuilder *builder);
    TrRegex *(*regex)(TrCall *call, TrValue pattern, bool whole);
    TrValue (*regex_groups)(TrCall *call, TrRegex *regex, TrValue text);
    void (*bag_tidy)(TrBagBuilder *builder, TrValue *keep, size_t count);
    const TrBuiltin *(*builtin)(TrCall *call, const char *name, const char *types);
    TrValue (*invoke)(const TrBuiltin *builtin, const TrValue *args, const char *excuse);
    /* Since version 2. */
    void (*count)(TrCall *call, const TrCause *cause, TrValue sample);
    const char *(*property)(TrCall *call, const char *key);
    void (*hint)(TrCall *call, const char *text);
    void *(*grow_buffer)(TrCall *call, TrValue *cell, size_t size);
    const char *(*path)(TrCall *call, const char *path);
    TrValue (*biginteger)(TrCall *call, const void *bytes, size_t length);
    TrValue (*biginteger_bytes)(TrCall *call, TrValue number);
    TrValue (*read_file)(TrCall *call, const char *path);
    bool (*is_name)(const char *text);
    TrValue (*bag_sort)(TrCall *call, TrValue bag, size_t field);
    int (*temp_file)(TrCall *call);
};

/* ---- Making values ---- */

static inline TrValue tr_number(TrType type, int64_t integer)
{
    TrValue value = { type, { 0 }, { integer } };
    return value;
}

static inline TrValue tr_null(void)
{
    return tr_number(TR_NULL, 0);
}

static inline TrValue tr_boolean(bool truth)
{
    return tr_number(TR_BOOLEAN, truth);
}

static inline TrValue tr_int(int32_t integer)
{
    return tr_number(TR_INT, integer);
}

static inline TrValue tr_long(int64_t integer)
{
    return tr_number(TR_LONG, integer);
}

static inline TrValue tr_double(double real)
{
    TrValue value = tr_number(TR_DOUBLE, 0);
    value.as.real = real;
    return value;
}

static inline TrValue tr_float(float real)
{
    TrValue value = tr_double(real);
    value.type = TR_FLOAT;
    return value;
}

/* These four copy what they are given. */
static inline TrValue tr_text(TrCall *call, const char *text, size_t length)
{
    return call->host->copy(call, TR_CHARARRAY, text, length);
}

static inline TrValue tr_bytes(TrCall *call, const void *bytes, size_t length)
{
    return call->host->copy(call, TR_BYTEARRAY, bytes, length);
}

static inline TrValue tr_tuple(TrCall *call, const TrValue *fields, size_t count)
{
    return call->host->copy(call, TR_TUPLE, fields, count);
}

static inline TrValue tr_map(TrCall *call, const TrValue *keys_and_values, size_t pairs)
{
    return call->host->copy(call, TR_MAP, keys_and_values, pairs);
}

/* A biginteger from two's complement, most significant byte first. Null if there are no bytes, or
 * more digits than a biginteger may have. */
static inline TrValue tr_biginteger(TrCall *call, const void *bytes, size_t length)
{
    return call->host->biginteger(call, bytes, length);
}

/* The reverse: a bytearray of as few bytes as will do. Null for what is no biginteger. */
static inline TrValue tr_biginteger_bytes(TrCall *call, TrValue number)
{
    return call->host->biginteger_bytes(call, number);
}

/* A chararray from a C string; null for NULL. */
static inline TrValue tr_string(TrCall *call, const char *string)
{
    return string ? tr_text(call, string, strlen(string)) : tr_null();
}

/* Bytes `from` up to `to` of a text, without copying; null if they lie outside it. */
static inline TrValue tr_slice(TrValue text, size_t from, size_t to)
{
    if ((text.type != TR_CHARARRAY && text.type != TR_BYTEARRAY) || from > to || to > text.length)
        return tr_null();
    text.as.text += from;
    text.length = (uint32_t)(to - from);
    return text;
}

/* Scratch memory with the lifetime of a value, or NULL. It is aligned to 8 bytes and not zeroed.
 * Taken in open, it lasts until close has returned. */
static inline void *tr_alloc(TrCall *call, size_t size)
{
    return call->host->alloc(call, size);
}

/* A chararray, as printf would write it. */
__attribute__((format(printf, 2, 3))) static inline TrValue tr_printf(TrCall *call,
                                                                      const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *text = length < INT32_MAX ? (char *)tr_alloc(call, length + 1) : NULL;
    if (text) {
        va_start(args, format);
        vsnprintf(text, length + 1, format, args);
        va_end(args);
    }
    return tr_text(call, text, text || length >= INT32_MAX ? length : 0);
}

/* ---- Reading values ---- */

/* Null past the tuple's end, and for what is no tuple. */
static inline TrValue tr_field(TrValue tuple, size_t index)
{
    return tuple.type == TR_TUPLE && index < tuple.length ? tuple.as.fields[index] : tr_null();
}

/* Converts as a cast in a script does. Any value converts to chararray, as STORE prints it. */
static inline TrValue tr_cast(TrCall *call, TrValue value, TrType type)
{
    TrField field = { NULL, type, NULL, 0, NULL };
    return call->host->cast(call, value, &field);
}

/* Any value as STORE prints it, with a NUL after it. It is "" for null, and never NULL. */
static inline const char *tr_c_string(TrCall *call, TrValue value)
{
    TrValue text = tr_cast(call, value, TR_CHARARRAY);
    char *string = text.length ? (char *)tr_alloc(call, (size_t)text.length + 1) : NULL;
    if (!string)
        return "";
    string[text.length] = '\0';
    return (const char *)memcpy(string, text.as.text, text.length);
}

/* Below, at or above zero, as ORDER would rank them. */
static inline int tr_compare(TrCall *call, TrValue a, TrValue b)
{
    return call->host->compare(call, a, b);
}

/* Reads a list such as "name:chararray, tags:{(tag:chararray)}" into a tuple field; NULL after
 * failing the call. In a schema callback or in open, the result lasts as long as the call. */
static inline const TrField *tr_parse_schema(TrCall *call, const char *text)
{
    return call->host->parse_schema(call, text);
}

/* Whether a script can call a field by this name, which most keywords cannot be. */
static inline bool tr_is_name(TrCall *call, const char *text)
{
    return call->host->is_name(text);
}

/* Compiles a Java regular expression; NULL after failing the call. With `whole`, a match must cover
 * the whole text. Made in open, it lasts as long as the call. */
static inline TrRegex *tr_regex(TrCall *call, TrValue pattern, bool whole)
{
    return call->host->regex(call, pattern, whole);
}

/* The first match as a tuple of slices, in which field n is group n; null if there is none. */
static inline TrValue tr_regex_groups(TrCall *call, TrRegex *regex, TrValue text)
{
    return call->host->regex_groups(call, regex, text);
}

/* ---- Bags, which may be larger than memory. A null bag reads as empty. ---- */

static inline uint64_t tr_bag_size(TrCall *call, TrValue bag)
{
    return call->host->bag_size(bag);
}

static inline TrBagReader tr_bag_read(TrCall *call, TrValue bag)
{
    return call->host->bag_read(bag);
}

/* The next tuple, which lasts as long as the bag does, or NULL after the last. In a bag on disk,
 * going back to a tuple brings its page into memory until another reader passes it. */
static inline const TrValue *tr_bag_next(TrBagReader *reader)
{
    return reader->next != reader->end || reader->advance(reader) ? reader->next++ : NULL;
}

/* The bag in ascending order of one field, with nulls first. Equal tuples keep their order. */
static inline TrValue tr_bag_sort(TrCall *call, TrValue bag, size_t field)
{
    return call->host->bag_sort(call, bag, field);
}

/* Begin, add the fields of each tuple, end. Failure needs no check on the way. */
static inline TrBagBuilder *tr_bag_begin(TrCall *call)
{
    return call->host->bag_begin(call);
}

static inline void tr_bag_add(TrCall *call, TrBagBuilder *bag, const TrValue *fields, size_t count)
{
    call->host->bag_add(bag, fields, count);
}

static inline TrValue tr_bag_end(TrCall *call, TrBagBuilder *bag)
{
    return call->host->bag_end(bag);
}

/* For a bag too large for memory, whose fields are newly made: call this between additions. It may
 * release every value and allocation made since tr_bag_begin, except the bag and the `count` values
 * at `keep`, which it updates. `keep` itself must be older than the bag. */
static inline void tr_bag_tidy(TrCall *call, TrBagBuilder *bag, TrValue *keep, size_t count)
{
    call->host->bag_tidy(bag, keep, count);
}

/* ---- Calling the builtins ---- */

/* The overload for arguments of these types, as in tr_builtin(call, "UPPER", "chararray"); NULL
 * after failing the call. It lasts until the callback returns, and asking again is cheap. */
static inline const TrBuiltin *tr_builtin(TrCall *call, const char *name, const char *types)
{
    return call->host->builtin(call, name, types);
}

/* Calls a builtin with one argument for each of `types`. If it fails, so does your function. */
static inline TrValue tr_invoke(TrCall *call, const char *name, const char *types,
                                const TrValue *args)
{
    return call->host->invoke(tr_builtin(call, name, types), args, NULL);
}

/* The same, but arguments that the builtin refuses give null, counted under `cause`. */
static inline TrValue tr_attempt(TrCall *call, const char *name, const char *types,
                                 const TrValue *args, const char *cause)
{
    return call->host->invoke(tr_builtin(call, name, types), args, cause);
}

/* The value that SET, -D or -P gave a property, or NULL. It lasts as long as the call. */
static inline const char *tr_property(TrCall *call, const char *key)
{
    return call->host->property(call, key);
}

/* A local path as fopen must be given it. A relative one lies in the session's working folder,
 * which is not the process's. It lasts as long as a value does. */
static inline const char *tr_path(TrCall *call, const char *path)
{
    return call->host->path(call, path);
}

/* A whole file as a bytearray, from any of the session's file systems. If it cannot be read the
 * result is null and errno says why (EISDIR for a folder), for you to fail the call or go on. */
static inline TrValue tr_read_file(TrCall *call, const char *path)
{
    return call->host->read_file(call, path);
}

/* The descriptor of an empty file among the session's temporary ones, or -1 after failing the call.
 * It has no name, so it vanishes when you close it. */
static inline int tr_temp_file(TrCall *call)
{
    return call->host->temp_file(call);
}

/* ---- Trouble. All return null, for `return tr_fail(...)`. ---- */

/* Ends the run with the callee's name and this message, at the call's place in the script. */
__attribute__((format(printf, 2, 3))) static inline TrValue tr_fail(TrCall *call,
                                                                    const char *format, ...)
{
    va_list args;
    va_start(args, format);
    call->host->fail(call, format, args);
    va_end(args);
    return tr_null();
}

/* After tr_fail: adds the repair, in whole sentences. */
static inline TrValue tr_hint(TrCall *call, const char *text)
{
    call->host->hint(call, text);
    return tr_null();
}

/* Counts a piece of bad data for the closing summary, which shows the first `sample`. */
static inline TrValue tr_count(TrCall *call, const TrCause *cause, TrValue sample)
{
    call->host->count(call, cause, sample);
    return tr_null();
}

/* The same, for a cause that has no hint and fails --strict. */
static inline TrValue tr_warn(TrCall *call, const char *cause, TrValue sample)
{
    call->host->warn(call, cause, sample);
    return tr_null();
}

/* ---- Functions ---- */

/* A function with no flags has one instance, which sees every row, in order. */
enum {
    TR_PARALLEL = 1,           /* Each thread may have an instance, fed in any order. */
    TR_PURE = 2 | TR_PARALLEL, /* The arguments alone decide the result: a call may be skipped. */
    TR_SKIP_NULLS = 4,         /* If an argument is null the result is, and eval is not called. */
    TR_READS_FIRST_FIELD = 8,  /* Of its bag's tuples, an aggregate reads the first field alone, */
    TR_READS_NO_FIELD = 16,    /* or none: it only counts. */
    TR_BUFFERS = 16384,        /* An aggregate uses tr_buffer. It then has no update_rows. */
};

/* A function of one bag that can take the tuples in pieces and in any order, so that the bag need
 * never be built. Its state is `state_count` values, null at first. Trotter keeps alive what you
 * put there, and moves it to disk and between threads. A null bag gives a null result. */
typedef struct TrAggregate {
    size_t state_count; /* At most 64. */
    void (*update)(TrCall *call, TrValue *state, TrValue tuple);
    void (*merge)(TrCall *call, TrValue *state, const TrValue *other);
    TrValue (*finish)(TrCall *call, const TrValue *state);
    /* Optional, with a TR_READS_ flag, where the state holds numbers alone: for each row, updates
     * states[row] with the first field firsts[row]. */
    void (*update_rows)(TrCall *call, TrValue *const *states, const TrValue *firsts, size_t rows);
} TrAggregate;

/* With TR_BUFFERS, in update and merge: makes a value of the state a buffer of at least `size`
 * bytes, and returns it to be changed in place; NULL after failing the call. The value must be
 * null, or a buffer already. A buffer is a bytearray, aligned to 8 bytes, that counts against the
 * memory budget. When it grows it moves, keeps its bytes and is padded with zeros, so it should
 * hold no pointers. */
static inline void *tr_buffer(TrCall *call, TrValue *cell, size_t size)
{
    if (cell->type == TR_BYTEARRAY && cell->length >= size)
        return (void *)cell->as.text;
    return call->host->grow_buffer(call, cell, size);
}

/* Rows of one name are overloads, and the one that needs the least casting is chosen. Give `eval`,
 * `eval_rows` or `aggregate`; beside an aggregate, `eval` is a shortcut for a bag that has been
 * built. A name may have dots, and answers to each of its tails. A function that returns boolean
 * can be a FILTER's condition. */
typedef struct TrFunction {
    const char *name;
    /* Types as a script writes them: "chararray, int" or "{(double)}". Arguments are cast to them.
     * Each may have a name, as in "text:chararray". `any` takes each type as it is. After a type,
     * `?` makes it optional, `...` means one or more and `?...` any number. */
    const char *takes;
    const char *returns; /* One field: "long", or "words:{(word:chararray)}". */
    const char *summary; /* For `help`, which keeps its line breaks. */
    unsigned flags;
    TrValue (*eval)(TrCall *call, const TrValue *args);
    const TrAggregate *aggregate;

    /* The rest is optional. */
    /* Works out the result from call->params and call->options, in place of `returns`. It runs
     * before open; memory from tr_alloc lasts as long as the script. call->result holds `returns`
     * meanwhile, and call->arg_count is 0 where `*` has no schema. */
    TrField (*schema)(TrCall *call);
    void (*open)(TrCall *call);
    void (*close)(TrCall *call); /* Follows each open that did not fail. */
    /* Many rows at once. Row r has its arguments at args[r * call->arg_count]. */
    void (*eval_rows)(TrCall *call, const TrValue *args, size_t rows, TrValue *results);
    const void *data; /* Lets several rows share one callback. */
    /* In place of all but the name: the row is another name for this builtin. */
    const char *builtin;
} TrFunction;

/* ---- Loaders and storers ----
 * A loader turns one record into one row, and a storer one row into bytes. Trotter finds, opens,
 * compresses and splits the files. As for functions, there is one instance, fed in order, unless
 * the flags hold TR_PARALLEL. One more is opened while the script is checked, so `open` is the
 * place to refuse bad options. */

enum {
    TR_BINARY = 32, /* A loader's files are not text: a byte order mark is not looked for. */
};

/* Where a record comes from, and what is wanted of it. */
typedef struct TrInput {
    const char *path;
    bool first;            /* It is the first record of its file. */
    const TrField *schema; /* What the `schema` callback gave. */
    /* Rows are padded or cut to `width` fields, and a field that is not `wanted` may be left null.
     * When `wanted` is NULL the relation has no schema, and every field counts. */
    size_t width;
    const bool *wanted;
} TrInput;

typedef struct TrLoader {
    const char *name;
    const char *summary; /* For `help`, which keeps its line breaks. */
    unsigned flags;
    /* `record` is a bytearray: a line without its end, unless there is a `measure`. Returns the row
     * as a tuple, or null to skip the record. Fields are then cast to their declared types, so
     * slices of the record will do. A vector load may reach up to 32 bytes past its end. */
    TrValue (*read)(TrCall *call, TrValue record, const TrInput *input);

    /* The rest is optional. */
    /* For records that are not lines: the length of the one that starts at `bytes`, or 0 if it
     * takes more bytes to tell. What is left at the end of a file is its last record. This runs in
     * file order, on an instance of its own, and may reach past the end as `read` may. */
    size_t (*measure)(TrCall *call, const char *bytes, size_t length);
    /* Whether, with these options, the records are lines after all. Lines are split faster. */
    bool (*has_lines)(TrCall *call);
    /* The fields, or NULL if they are unknown. `path` is the first file or folder that the LOAD
     * names, or NULL if there is none yet. */
    const TrField *(*schema)(TrCall *call, const char *path);
    void (*open)(TrCall *call);
    void (*close)(TrCall *call); /* Follows each open that did not fail. */
    const void *data;
} TrLoader;

typedef struct TrOutput {
    const TrField *schema; /* Of the rows. Its `fields` are NULL when unknown. */
    void (*write)(struct TrOutput *output, const void *bytes, size_t length);
    void (*write_value)(struct TrOutput *output, TrValue value);
    /* Since version 2. */
    void (*write_line)(struct TrOutput *output, TrValue row, char delimiter);
    char *(*reserve)(struct TrOutput *output, size_t length);
    void (*commit)(struct TrOutput *output, size_t length);
    const char *extension; /* What `prepare` gave the TrFolder, even for one file; or NULL. */
    /* In the header of a sink with TR_OWN_FILES: the location as the script has it, and a local
     * folder to make and fill, or NULL if the sink is to write to the location itself. */
    const char *location;
    const char *folder;
} TrOutput;

/* The property that, when "true", asks storers to write text as it is, however it loads back. */
#define TR_VERBATIM "trotter.store.verbatim"

/* For these three, failure needs no check. */
static inline void tr_write(TrOutput *output, const void *bytes, size_t length)
{
    output->write(output, bytes, length);
}

/* As PigStorage prints it. A bag of any size can pass through. */
static inline void tr_write_value(TrOutput *output, TrValue value)
{
    output->write_value(output, value);
}

/* A whole row as PigStorage writes it, with its line end. As there, a row that would load back
 * shifted or split fails the call or is counted, unless TR_VERBATIM is set. */
static inline void tr_write_line(TrOutput *output, TrValue row, char delimiter)
{
    output->write_line(output, row, delimiter);
}

/* Room for `length` bytes at the end of the output, or NULL if the run has failed. Fill some, and
 * pass their number to tr_commit before any other use of the output. */
static inline char *tr_reserve(TrOutput *output, size_t length)
{
    return output->reserve(output, length);
}

static inline void tr_commit(TrOutput *output, size_t length)
{
    output->commit(output, length);
}

/* What a storer asks of its output folder. All but `location` starts out zeroed. */
typedef struct TrFolder {
    const char *compression; /* "gz", "bz2" or "zst", whatever the folder's name. */
    bool overwrite;          /* A finished folder of that name may be replaced. */
    char schema_delimiter;   /* Nonzero to keep .pig_schema, and a .pig_header joined by this. */
    /* Since version 2. */
    bool one_part; /* Even a cluster writes a single file, so that a header stands once. */
    bool one_file; /* The location is that file, whole or absent, and no folder. */
    bool header_without_rows; /* A file with no rows has the header too. */
    bool ignores_schema;      /* The rows may come without it, and so with fields beyond it. */
    const char *extension;    /* Of the parts, as in ".csv". A codec's comes after it. */
    /* For a TrSink that writes blocks: about how many bytes of values each should hold. It gets at
     * most a sixteenth of the memory budget, less where a job has several such outputs, and may
     * itself use twice what it gets. No codec is applied to its files. */
    size_t block_size;
    const char *location; /* Given: as the script has it, less a codec's extension. */
    bool no_files;        /* With TR_OWN_FILES: the rows go elsewhere, so no folder is made. */
} TrFolder;

typedef struct TrStorer {
    const char *name;
    const char *summary; /* For `help`, which keeps its line breaks. */
    unsigned flags;
    void (*write)(TrCall *call, TrValue row, TrOutput *output); /* With the line end, if any. */

    /* The rest is optional. */
    /* Runs while the script is checked, and may refuse the schema. */
    void (*prepare)(TrCall *call, const TrField *schema, TrFolder *folder);
    void (*header)(TrCall *call, TrOutput *output); /* What opens each file that has rows. */
    /* Shares the rows out among subfolders: a row for which this gives the tuple (a, b) goes to the
     * file a/b/a-b-0000. Trotter makes the names safe. */
    TrValue (*route)(TrCall *call, TrValue row);
    void (*open)(TrCall *call);
    void (*close)(TrCall *call); /* Follows each open that did not fail. */
    const void *data;
} TrStorer;

/* The property whose text ends records in the place of line ends. Trotter obeys it for a loader of
 * lines. One with a `measure` looks it up for itself. */
#define TR_RECORD_DELIMITER "textinputformat.record.delimiter"

/* Reads a delimiter as PigStorage does: one byte, a character that is one byte in Latin-1, or \t,
 * \x1f or \u001 after the script's own escapes. As in Apache Pig, the number after \u is decimal.
 * Anything else fails the call. */
static inline char tr_delimiter(TrCall *call, const char *option)
{
    size_t length = strlen(option);
    if (length == 1 || strcmp(option, "\\t") == 0)
        return length == 1 ? option[0] : '\t';
    if (length == 2 && (option[0] & 0xFE) == 0xC2 && (option[1] & 0xC0) == 0x80)
        return (char)((option[0] & 3) << 6 | (option[1] & 0x3F));
    if (length > 2 && option[0] == '\\' && (option[1] == 'x' || option[1] == 'u')) {
        char *end;
        unsigned long byte = strtoul(option + 2, &end, option[1] == 'x' ? 16 : 10);
        if (!*end && byte < 256)
            return (char)byte;
    }
    tr_fail(call, "the delimiter must be a single character of one byte, not \"%s\"", option);
    return 0;
}

/* Fails the call if a file's first record has a Latin-1 delimiter in UTF-8, and never as its one
 * byte. Splitting there would leave half of a character in each field. */
static inline void tr_check_delimiter(TrCall *call, char delimiter, TrValue record,
                                      const TrInput *input)
{
    const unsigned char *text = (const unsigned char *)record.as.text;
    unsigned byte = (unsigned char)delimiter;
    bool encoded = false;
    for (size_t i = 0; byte >= 0x80 && i < record.length; i++) {
        unsigned next = i + 1 < record.length ? text[i + 1] : 0;
        bool in_character = byte < 0xC0 ? i > 0 && text[i - 1] >= 0x80 : (next & 0xC0) == 0x80;
        if (text[i] == byte && (!in_character || byte > 0xF4))
            return;
        encoded |= text[i] == (0xC0 | byte >> 6) && next == (byte & 0xBF);
    }
    if (encoded)
        tr_fail(call,
                "\"%s\" has its delimiter in UTF-8, but a delimiter is one byte of Latin-1: "
                "convert the file with iconv -t LATIN1, or split its lines with STRSPLIT",
                input->path);
}

/* ---- The plugin ---- */

/* C++ lists a TrPlugin's members in order, and may stop before those that are marked so. */
#if defined(__cplusplus) && __cplusplus >= 201402L
#define TR_OPTIONAL = nullptr
#else
#define TR_OPTIONAL
#endif

/* Each table may be NULL, and ends with a row whose name is NULL. */
typedef struct TrPlugin {
    unsigned version;
    const char *package; /* With "com.example", F answers to com.example.F as well as to F. */
    const TrFunction *functions;
    const TrLoader *loaders;
    const TrStorer *storers;
    /* Since version 2. These need <trotter/io.h>. */
    const struct TrSource *sources TR_OPTIONAL;
    const struct TrSink *sinks TR_OPTIONAL;
    const struct TrFileSystem *file_systems TR_OPTIONAL;
} TrPlugin;

/* How large the descriptors were when a plugin was built, so that a later Trotter can read its
 * tables. The members that it lacks count as zero. */
typedef struct TrSizes {
    size_t plugin, function, aggregate, loader, storer, source, sink, file_system;
} TrSizes;

#define TR_IO_SIZES 0, 0, 0
#define TR_SIZES                                                                                   \
    {                                                                                              \
        sizeof(TrPlugin), sizeof(TrFunction), sizeof(TrAggregate), sizeof(TrLoader),               \
            sizeof(TrStorer), TR_IO_SIZES                                                          \
    }

/* What a plugin exports. Without trotter_sizes, the sizes are those of its `version`. */
__attribute__((visibility("default"))) const TrPlugin *trotter_plugin(void);
__attribute__((visibility("default"))) const TrSizes *trotter_sizes(void);

#define TR_PLUGIN(...)                                                                             \
    const TrSizes *trotter_sizes(void)                                                             \
    {                                                                                              \
        static const TrSizes sizes = TR_SIZES;                                                     \
        return &sizes;                                                                             \
    }                                                                                              \
    const TrPlugin *trotter_plugin(void)                                                           \
    {                                                                                              \
        static const TrPlugin plugin = { .version = TR_VERSION, __VA_ARGS__ };                     \
        return &plugin;                                                                            \
    }

#ifdef __cplusplus
}
#endif

#endif
