/* io.h - sources, sinks and file systems: formats and stores that udf.h's loaders and storers are
 * too simple for. A plugin lists them in TR_PLUGIN. Every struct here grows only at its end. */
#ifndef TROTTER_IO_H
#define TROTTER_IO_H

#include <errno.h>
#include <trotter/udf.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rows, by column: field c of row r is columns[c][r]. */
typedef struct TrBatch {
    size_t rows;
    size_t width;
    const TrValue *const *columns;
} TrBatch;

/* ---- Sources ----
 * A source turns files into batches of rows. Trotter lists the files, deals their pieces to threads
 * in order, and keeps the rows in that order. There are two kinds:
 *
 *     read_split   The source cuts each file into splits, and reads whatever bytes it needs.
 *     read_block   Trotter decompresses files and pipes, and cuts them into blocks of whole
 * records.
 *
 * One instance reads every piece, in order, unless the flags hold TR_PARALLEL. Another runs
 * `begin_file` and `measure`, and one more `schema`, while the script is checked. */

enum {
    TR_TYPED = 512, /* Its values have the types that `schema` gave, so they need no cast. */
    /* With TR_TYPED: its scalars are not checked, so one of the wrong type may crash the run. */
    TR_TRUSTED = 1 << 17,
    /* Its schema comes from its options or from tr_stored_schema, and never from rows. */
    TR_STORED_SCHEMA = 8192,
    /* What its lines are like, so that the summary of bad data can suggest a repair. A loader may
     * set these too. */
    TR_WHOLE_LINES = 1024, /* Each is one field. */
    TR_DELIMITED = 2048,   /* The first option is the delimiter, by default a tab. */
    TR_CSV = 4096,         /* The same, but a comma by default, and fields may be quoted. */
    /* For a source, folders such as dt=2024-03-01 become columns. For a sink, the option
     * 'partition=a,b' writes such folders. Trotter does it all: neither sees those columns. */
    TR_PARTITIONS = 1 << 20,
    /* It reads or writes through a library of its own, at a location that need not be a file.
     * A source gets one file, whose `name` is the location and whose `path` is that made absolute.
     * A sink writes no bytes: from `header` to `footer` it fills output->folder with files. */
    TR_OWN_FILES = 1 << 28,
    /* Its extensions serve a quoted path in DUMP and the like, but no LOAD or STORE, because Apache
     * Pig gives such files to PigStorage. */
    TR_NEEDS_USING = 1 << 23,
};

/* The property that, when "true", has a listing show the files of every partition. */
#define TR_EVERY_PARTITION "trotter.load.every.partition"

#define TR_LONGEST_RECORD ((size_t)512 << 20) /* Bytes. A longer one fails the run. */

typedef bool TrVisit(void *self, TrValue record); /* False when it has seen enough. */

typedef struct TrInputFile {
    const char *path;
    const char *name; /* As messages call it. */
    uint64_t size;
    void *state; /* Yours: set it in begin_file. All threads share it. */
    bool (*read_at)(TrCall *call, const struct TrInputFile *file, void *bytes, size_t length,
                    uint64_t offset);
    bool (*visit_records)(TrCall *call, const struct TrInputFile *file, TrVisit *visit, void *self);
} TrInputFile;

/* Reads exactly these bytes of the file as it is stored. False after failing the call, as when the
 * file does not have them. */
static inline bool tr_read_at(TrCall *call, const TrInputFile *file, void *bytes, size_t length,
                              uint64_t offset)
{
    return file->read_at(call, file, bytes, length, offset);
}

/* In `schema` and `begin_file`, as often as you like: visits the file's records from the first,
 * decompressed. Each lasts for its visit. Of a pipe it shows the first 16 MiB or so. False after
 * failing the call. */
static inline bool tr_visit_records(TrCall *call, const TrInputFile *file, TrVisit *visit,
                                    void *self)
{
    return file->visit_records(call, file, visit, self);
}

/* What a LOAD names, as far as it exists while the script is checked. */
typedef struct TrListing {
    const char *first; /* The first file or folder, or NULL. */
    size_t (*count)(struct TrListing *listing);
    const TrInputFile *(*file)(struct TrListing *listing, size_t index);
    const TrField *(*stored_schema)(struct TrListing *listing);
    /* You may change these two before you ask for files. */
    bool partitions;      /* Whether TR_PARTITIONS holds for this LOAD. */
    bool every_partition; /* Otherwise the files are those of the first and last partition. */
    const char *note;     /* You may set it. A copy reaches every instance as scan->note. */
    /* You may set it, if the source's bytearrays are not text: the name of a function that casts
     * them, its options, then NULL. The type to cast to becomes one more option. */
    const char *const *caster;
} TrListing;

/* The files in the order of reading, without pipes. They are listed at the first call. */
static inline size_t tr_file_count(TrListing *listing)
{
    return listing->count(listing);
}

/* It lasts until the next call. NULL past the last, and after failing the call. */
static inline const TrInputFile *tr_file_at(TrListing *listing, size_t index)
{
    return listing->file(listing, index);
}

/* What the .pig_schema in or beside `first` says. NULL if there is none, and after failing. */
static inline const TrField *tr_stored_schema(TrListing *listing)
{
    return listing->stored_schema(listing);
}

typedef enum TrComparison {
    TR_EQUAL, /* To any of the values. */
    TR_NOT_EQUAL,
    TR_LESS,
    TR_LESS_EQUAL,
    TR_GREATER,
    TR_GREATER_EQUAL,
    TR_IS_NULL, /* These two have no values. A null passes none of the others. */
    TR_IS_NOT_NULL,
} TrComparison;

/* A test that the script will apply to every row. A source may skip rows that are sure to fail it.
 * The values are not null. They have the column's type, or are longs for an int column, or doubles
 * for a float column. */
typedef struct TrPredicate {
    size_t column;
    TrComparison comparison;
    const TrValue *values;
    size_t value_count;
    const struct TrPredicate *next; /* Another that a row must pass, or NULL. */
} TrPredicate;

/* A piece of a file that one thread reads. The numbers mean what the source likes, except that
 * offsets must not fall within a file: a cluster shares the splits out by them. */
typedef struct TrSplit {
    uint64_t offset;
    uint64_t length;
    uint64_t number;
} TrSplit;

/* Whole records. A vector load may reach up to 32 bytes past their end. */
typedef struct TrBlock {
    const char *bytes;
    size_t length;
    bool first;     /* It starts its file. */
    bool has_lines; /* Its records are lines, each with an LF, CRLF or CR at its end. */
    size_t lines;   /* If you cut the lines yourself, set their number, to save Trotter a pass. */
    bool last;      /* It ends its file. Only with a `measure`. */
} TrBlock;

/* Which parts of a tuple, or of a bag's tuples, the script reads. A source may put null for the
 * others, but tuples keep their width and bags their size. */
typedef struct TrWanted {
    bool read;
    const struct TrWanted *fields; /* One for each field of its type, or NULL if all is read. */
} TrWanted;

/* NULL stands for all of a value, here and in the result. Test the result with tr_is_wanted. */
static inline const TrWanted *tr_wanted_field(const TrWanted *wanted, size_t index)
{
    return wanted && wanted->fields ? &wanted->fields[index] : NULL;
}

static inline bool tr_is_wanted(const TrWanted *wanted)
{
    return !wanted || wanted->read;
}

/* What is wanted of one instance, and where its rows go. */
typedef struct TrScan {
    TrInputFile *file;     /* In hand. */
    const TrField *schema; /* What the `schema` callback gave. */
    /* Rows have `width` fields, and only those that are `wanted` are read. When `wanted` is NULL
     * the relation has no schema: there is one column, of whole rows as tuples. */
    size_t width;
    const bool *wanted;
    const TrPredicate *predicates; /* The first, or NULL. Only with TR_TYPED. */
    size_t memory;                 /* The bytes that an instance should keep within. */

    /* The batch being filled: row r of column c goes to columns[c][r]. A column that is not wanted
     * is NULL. Fill all the others, even those that the file lacks. */
    TrValue *const *columns;
    size_t capacity;
    size_t rows;

    /* A record with this many fields needs no tr_check_width. Each call of it may change them. */
    size_t fewest_fields;
    size_t most_fields;

    bool (*emit)(struct TrScan *scan);
    void (*keep)(struct TrScan *scan);
    void (*add_split)(struct TrScan *scan, const TrSplit *split);
    bool (*next_record)(struct TrScan *scan, TrValue *record);
    bool (*add_row)(struct TrScan *scan, TrValue row, TrValue record);
    void (*check_width)(struct TrScan *scan, TrValue record, size_t fields, size_t added);

    const TrWanted *nested; /* Of a row, shaped like `schema`, or NULL. Only with TR_TYPED. */
    /* The script keeps rows whole, not naming their fields, so it would miss one beyond `schema`.
     */
    bool whole_rows;
    const char *schema_files; /* For messages: the files that the listing showed, in quotes. */
    const char *note;         /* What the `schema` callback left in its listing, or NULL. */
    uint64_t (*line_at)(struct TrScan *scan, const char *address);
} TrScan;

/* Passes on the batch's `rows`, empties it, and releases the values and allocations that the
 * callback has made. When it is false, return. Rows that are left at the return go out too. */
static inline bool tr_emit(TrScan *scan)
{
    return scan->emit(scan);
}

/* Makes what the callback has allocated so far outlast tr_emit, until it returns. */
static inline void tr_keep(TrScan *scan)
{
    scan->keep(scan);
}

/* For an error: the line of the file that holds this byte of the block, or 0 if it is not known.
 * It waits for the threads that read earlier blocks. */
static inline uint64_t tr_line_at(TrScan *scan, const char *address)
{
    return scan->line_at(scan, address);
}

/* In `begin_file`. Failure needs no check. */
static inline void tr_add_split(TrScan *scan, TrSplit split)
{
    scan->add_split(scan, &split);
}

/* The block's next record as a bytearray, a line without its end. It may call tr_emit first.
 * When it is false, return. */
static inline bool tr_next_record(TrScan *scan, TrValue *record)
{
    return scan->next_record(scan, record);
}

/* Pads or cuts a tuple into the batch, and calls tr_emit if that fills it. `record` is what the row
 * was made from, for tr_check_width, or null. When it is false, return. */
static inline bool tr_add_row(TrScan *scan, TrValue row, TrValue record)
{
    return scan->add_row(scan, row, record);
}

/* Counts a record as bad data if it lacks a wanted field, or has more than the schema and its
 * file's first record. The last argument says how many of the `fields` the source added of its own.
 */
static inline void tr_check_width(TrScan *scan, TrValue record, size_t fields, size_t added)
{
    if (fields < scan->fewest_fields || fields > scan->most_fields)
        scan->check_width(scan, record, fields, added);
}

typedef struct TrSource {
    const char *name;
    const char *summary; /* For `help`, which keeps its line breaks. */
    unsigned flags;
    /* Give one of these two. Without TR_TYPED, fields are then cast to their declared types. */
    void (*read_split)(TrCall *call, TrScan *scan, const TrSplit *split);
    void (*read_block)(TrCall *call, TrScan *scan, TrBlock *block);

    /* The rest is optional, but read_split needs begin_file. */
    const char *extensions; /* Such as ".parquet .pq": a LOAD of them with no USING comes here. */
    /* The fields, or NULL if they are unknown. */
    const TrField *(*schema)(TrCall *call, TrListing *listing);
    /* Runs when the scan reaches a file, and adds its splits. What it allocates lasts until the
     * file's last piece has been read. */
    void (*begin_file)(TrCall *call, TrScan *scan);
    /* Runs on any instance once all of a file has been read. A cluster then keeps files whole. */
    void (*end_file)(TrCall *call, TrScan *scan);
    size_t (*measure)(TrCall *call, const char *bytes, size_t length); /* These as in TrLoader. */
    bool (*has_lines)(TrCall *call);
    void (*open)(TrCall *call);
    void (*close)(TrCall *call); /* Follows each open that did not fail. */
    const void *data;
    /* With a `measure`: iconv's name for the files' encoding, or NULL. Blocks are then in UTF-8. */
    const char *(*encoding)(TrCall *call);
} TrSource;

/* ---- Sinks ----
 * A sink turns batches into the bytes of files. Each file is a header, rows and a footer. Trotter
 * names, compresses, orders and commits the files. With TR_PARALLEL each thread has an instance,
 * and one more writes the headers and footers; without it, one instance does all, in order.
 *
 * A sink that sets folder->block_size in `prepare` writes blocks, such as row groups. Trotter then
 * gathers the rows of each block, and one instance gets all its batches and then `end_block`. Where
 * blocks end depends on the rows and the memory budget, and never on the threads. */

/* A block as it lies in its file. */
typedef struct TrStoredBlock {
    uint64_t offset;
    uint64_t length;
    uint64_t rows;
    TrValue note; /* What end_block returned. Its bytes are aligned to 8. */
} TrStoredBlock;

/* Sinks and storers share their names: STORE ... USING finds either. */
typedef struct TrSink {
    const char *name;
    const char *summary; /* For `help`, which keeps its line breaks. */
    unsigned flags;
    /* A STORE with no USING writes locations that end in one of these. Optional. */
    const char *extensions;
    /* Rows without a schema come as one column of tuples. In a block, the batches' values and all
     * from tr_alloc last until end_block has returned. */
    void (*write)(TrCall *call, const TrBatch *batch, TrOutput *output);

    /* The rest is optional. All but end_block and footer are as in TrStorer. */
    void (*prepare)(TrCall *call, const TrField *schema, TrFolder *folder);
    void (*header)(TrCall *call, TrOutput *output);
    /* Writes what is left of the block. Returns a bytearray for the footer to read, or null. */
    TrValue (*end_block)(TrCall *call, TrOutput *output);
    /* Ends each file, given its blocks in order. A sink that has one also gets a header and a
     * footer in a file with no rows. */
    void (*footer)(TrCall *call, const TrStoredBlock *const *blocks, size_t count,
                   TrOutput *output);
    TrValue (*route)(TrCall *call, TrValue row);
    void (*open)(TrCall *call);
    void (*close)(TrCall *call);
    const void *data;
} TrSink;

/* Row `r` of a batch as a tuple, which may lie in `cells`. They have room for batch->width. */
static inline TrValue tr_batch_row(const TrBatch *batch, size_t r, const TrField *schema,
                                   TrValue *cells)
{
    if (!schema->fields && batch->columns[0][r].type == TR_TUPLE)
        return batch->columns[0][r];
    size_t width = schema->fields ? batch->width : 0;
    for (size_t c = 0; c < width; c++)
        cells[c] = batch->columns[c][r];
    TrValue row = { TR_TUPLE, { (uint32_t)width }, { 0 } };
    row.as.fields = cells;
    return row;
}

/* For a sink that writes row by row. */
static inline void tr_write_rows(TrCall *call, const TrBatch *batch, TrOutput *output,
                                 void (*write)(TrCall *call, TrValue row, TrOutput *output))
{
    TrValue *cells = (TrValue *)tr_alloc(call, (batch->width + 1) * sizeof *cells);
    for (size_t r = 0; cells && r < batch->rows; r++)
        write(call, tr_batch_row(batch, r, output->schema, cells), output);
}

/* ---- File systems ----
 * A file system serves the locations that start with its scheme. It gets them whole, as in
 * "s3://bucket/key", with no slash at the end; Trotter expands globs and walks folders. Callbacks
 * run on any thread, several at once. One that fails sets errno and returns false: ENOENT means
 * that nothing is there, and ESTALE that a file no longer has the version that was asked for. */

typedef struct TrFileCall TrFileCall;
struct TrFileCall {
    void *state;      /* What `mount` left here. */
    const void *data; /* The file system's. */
    const char *(*property)(TrFileCall *call, const char *key);
    void (*explain)(TrFileCall *call, const char *reason);
    bool (*cancelled)(TrFileCall *call);
    const char *temp_folder; /* A local one, for bytes that wait to be sent. */
};

/* The value that SET, -D or -P gave a property, or NULL. It lasts until the callback returns. */
static inline const char *tr_file_property(TrFileCall *call, const char *key)
{
    return call->property(call, key);
}

/* For `return tr_file_fail(...)`: sets errno, and gives the message a sentence of detail. */
static inline bool tr_file_fail(TrFileCall *call, int cause, const char *reason)
{
    call->explain(call, reason);
    errno = cause;
    return false;
}

/* Ask during a long wait, and fail with EINTR if it is true. */
static inline bool tr_file_cancelled(TrFileCall *call)
{
    return call->cancelled(call);
}

typedef enum TrFileKind {
    TR_KIND_FILE,
    TR_KIND_FOLDER,
    TR_KIND_LINK,
    TR_KIND_STREAM, /* A pipe or a device, which is read once and in order. */
} TrFileKind;

/* Plain data, which a cluster ships. It starts out zeroed. */
typedef struct TrFileInfo {
    TrFileKind kind;
    uint64_t size;
    char version[64]; /* Any bytes that tell these contents from others, such as an ETag. */
} TrFileInfo;

/* A file that is open for reading. */
typedef struct TrOpenFile {
    const char *path;
    const TrFileInfo *info; /* As `stat` or `list` gave it. */
    void *state;            /* Yours, */
    int descriptor;         /* as is this, which is -1 at first. Trotter reads a stream from it. */
} TrOpenFile;

/* Takes one entry of a folder. `info` may be NULL, and then Trotter calls `stat` if it must. */
typedef bool TrEntryVisit(void *self, const char *name, const TrFileInfo *info);

enum {
    TR_COMMIT_ONE_FILE = 1, /* The output is a file, whose one part is named "". */
    TR_COMMIT_REPLACE = 2,  /* It may take the place of what is at its path. */
    TR_COMMIT_COPY = 4,     /* It is a file command's copy, so a folder gets no _SUCCESS. */
    /* The output joins the folder at its path, if there is one. Each folder that directly holds a
     * part is a partition. `publish` fails with EEXIST and adds nothing if one of them exists; or,
     * with TR_COMMIT_REPLACE, replaces those alone. Other partitions always stay. */
    TR_COMMIT_PARTITIONS = 8,
};

/* A committer that cannot show a folder in one step keeps a file of this name there meanwhile.
 * Unless the folder also has _SUCCESS, LOAD refuses it. --overwrite replaces it. */
#define TR_UNFINISHED_MARK "_UNFINISHED"
/* Beside that mark, a folder of this name holds the whole of the output that was being replaced. */
#define TR_OLD_FOLDER "_OLD"

/* One output, which is whole or absent. */
typedef struct TrCommit {
    const char *path;
    const char *name; /* As the script has it. */
    unsigned flags;
    void *state;        /* Yours. */
    const char *ticket; /* Text that tells a cluster's tasks how to add to the output. */
    const char *token;  /* Text that tells the submitter which parts a task has made. */
} TrCommit;

/* On one machine: begin, append..., prepare, publish, end.
 * On a cluster, the submitter calls: begin, share, accept..., prepare, publish, end;
 * and each attempt at a task: join, append..., seal, end.
 * The calls for one commit never overlap. Texts that you set must last until `end`. */
typedef struct TrCommitter {
    bool (*begin)(TrFileCall *call, TrCommit *commit);
    /* Adds bytes, perhaps none, to a part such as "a/part-0", which it makes the first time. */
    bool (*append)(TrFileCall *call, TrCommit *commit, const char *part, const void *bytes,
                   size_t length);
    /* Does all that can be done unseen. A job prepares every output before it publishes one. */
    bool (*prepare)(TrFileCall *call, TrCommit *commit);
    /* Shows the parts, and a folder's _SUCCESS no sooner than they. Without TR_COMMIT_REPLACE, it
     * fails with EEXIST if something has taken the path. */
    bool (*publish)(TrFileCall *call, TrCommit *commit);
    /* Follows each begin and join, even one that failed. It removes what was neither published nor
     * sealed; after `begin`, that includes all that tasks have made and it has not accepted. */
    void (*end)(TrFileCall *call, TrCommit *commit);
    /* Optional. No more will be added to the part; `prepare` and `seal` imply this for all. */
    bool (*finish)(TrFileCall *call, TrCommit *commit, const char *part);

    /* For clusters; without them, a STORE there is refused. */
    bool (*share)(TrFileCall *call, TrCommit *commit); /* Sets the ticket. */
    bool (*join)(TrFileCall *call, TrCommit *commit);  /* ENOENT if the commit has ended. */
    bool (*seal)(TrFileCall *call, TrCommit *commit);  /* Sets the token. */
    bool (*accept)(TrFileCall *call, TrCommit *commit, const char *token);
} TrCommitter;

typedef struct TrFileSystem {
    const char *name;    /* The scheme, such as "s3". */
    const char *summary; /* For `help`, which keeps its line breaks. */
    /* Without `follow`, a link is described rather than what it leads to. */
    bool (*stat)(TrFileCall *call, const char *path, bool follow, TrFileInfo *info);
    /* Visits a folder's entries in any order, without "." and "..". It fails if a visit does. */
    bool (*list)(TrFileCall *call, const char *path, TrEntryVisit *visit, void *self);
    /* Gives the number of bytes read, fewer than `length` only at the end of the file, or -1. They
     * must be of the version in file->info. Several threads may read one open file. */
    int64_t (*read)(TrFileCall *call, const TrOpenFile *file, void *bytes, size_t length,
                    uint64_t offset);

    /* The rest is optional. */
    bool (*open)(TrFileCall *call, TrOpenFile *file);
    void (*close)(TrFileCall *call, TrOpenFile *file); /* Follows each open that did not fail. */
    /* If `read` cannot tell a change of version: whether the file still has it. */
    bool (*verify)(TrFileCall *call, const TrOpenFile *file);
    size_t split_size; /* How many bytes are worth one read. */

    const TrCommitter *commit; /* All files are written through it. */
    /* Removes a file, a link or an empty folder; or with `recursive`, a folder and all in it. */
    bool (*remove)(TrFileCall *call, const char *path, bool recursive);
    bool (*make_folder)(TrFileCall *call, const char *path); /* And its parents. It may exist. */
    /* Makes the parents of `to`, and replaces a file there. Without it, and after EXDEV, Trotter
     * copies and removes. */
    bool (*rename)(TrFileCall *call, const char *from, const char *to);

    bool (*mount)(TrFileCall *call);   /* Before a session's first use. It may set call->state. */
    void (*unmount)(TrFileCall *call); /* Follows each mount that did not fail. */
    const void *data;

    /* Where one place has several spellings: the one "scheme://host" that stands for this path's.
     */
    bool (*spell_root)(TrFileCall *call, const char *path, char *root, size_t size);
    /* Asked of "hdfs" alone: the user's folder on Hadoop's default file system, or "". */
    bool (*default_folder)(TrFileCall *call, char *folder, size_t size);
} TrFileSystem;

/* ---- The plugin ---- */

#undef TR_IO_SIZES
#define TR_IO_SIZES sizeof(TrSource), sizeof(TrSink), sizeof(TrFileSystem)

#ifdef __cplusplus
}
#endif

#endif
