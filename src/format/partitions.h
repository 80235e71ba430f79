/* partitions.h - the columns that folders such as dt=2024-03-01 stand for.
 * In the rows of a LOAD's or a STORE's node they come last, as chararrays, and the source or the
 * sink sees only the columns before them. Every such folder in a file's name counts. */
#pragma once

#include "format/spec.h"
#include "runtime/context.h"

/* Adds the keys that these files' folders have, outermost first. */
void partitions_find(Partitions *partitions, const InputFiles *files, TrCall *call,
                     GuardedArena *arena);

/* Sets the key's value for a file, or for a folder with a slash at its end, from the context's
 * arena. False, with null, if the name has no folder of that key. */
bool partition_value(const char *name, const PartitionKey *key, Context *context, Value *value);

/* Fails for a file under a key that the LOAD did not know, if the script would miss its column. */
bool partitions_check_file(const LoadSpec *spec, const Field *schema, bool whole_rows,
                           const InputFile *file, Error *err);

/* Takes the columns that 'partition=a,b' names out of the STORE's schema. */
bool partitions_from_option(StoreSpec *spec, GuardedArena *arena, Error *err);
/* Fails if the STORE's folder already has partitions by other keys. */
bool partitions_check_folder(const StoreSpec *spec, Error *err);
/* The folders for these values, each with a slash after it. */
void partitions_spell(Buffer *out, const Partitions *partitions, const Value *values);
