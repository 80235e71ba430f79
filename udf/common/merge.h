/* merge.h - joins the schemas of a LOAD's files by name, at every depth.
 *
 * Fields come in the order in which they are first met, and are null where a file lacks them. Two
 * types for one name are an error that names both files. A file's field may have the type TR_NULL,
 * which gives way to any other, and is a bytearray if there is none. Fields with no name, such as a
 * map's values, are matched by their place.
 *
 * In `schema`, return merge_listing. In `begin_file`, call merge_check, then fill each field of
 * scan->schema, at every depth, from the file's field that merge_find gives. Under partition
 * folders the listing shows only the first and last partition, so other files may hold more. */
#pragma once

#include <trotter/io.h>

#define NO_FIELD SIZE_MAX

/* A file's own schema: a tuple, with clean names, that lasts until the next call. NULL to leave the
 * file out, and after failing the call. */
typedef const TrField *FileSchema(TrCall *call, const TrInputFile *file, void *self);

/* From tr_alloc. NULL if no file has a schema, and after failing the call. */
const TrField *merge_listing(TrCall *call, TrListing *listing, FileSchema *read, void *self);

/* Fails the call if the file in hand, whose schema is `own`, clashes with scan->schema, or has a
 * field beyond it while the script keeps whole rows. */
bool merge_check(TrCall *call, const TrScan *scan, const TrField *own);

/* Which of the fields of `among` matches parent->fields[index], or NO_FIELD. */
size_t merge_find(const TrField *parent, size_t index, const TrField *among);
