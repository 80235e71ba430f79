#include "format/partitions.h"

#include "fs/partition_path.h"
#include "value/cast.h"

#include <ctype.h>
#include <strings.h>

#define OPTION "partition="

/* ---- Loading ---- */

static bool has_key(const Partitions *partitions, const PartitionFolder *folder)
{
    for (size_t i = 0; i < partitions->count; i++) {
        if (partition_has_key(folder, partitions->keys[i].spelled))
            return true;
    }
    return false;
}

/* A key such as event-day, order or 2nd gives event_day, order_ or c2nd. */
static const char *column_name(const Partitions *partitions, const PartitionFolder *folder,
                               TrCall *call, GuardedArena *arena)
{
    char *plain = guarded_zeroed(arena, folder->key_length + 1, 1);
    size_t length = partition_unescape(plain, folder->key, folder->key_length);
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)plain[i] < 0x80 && !isalnum((unsigned char)plain[i]))
            plain[i] = '_';
    }
    const char *tries[] = { plain, guarded_printf(arena, "%s_", plain),
                            guarded_printf(arena, "c%s", plain) };
    const char *clean = "partition_";
    for (size_t i = COUNT_OF(tries); i-- > 0;)
        clean = tr_is_name(call, tries[i]) ? tries[i] : clean;
    const char *name = clean;
    for (size_t repeat = 2; partitions_index(partitions, name) != SIZE_MAX; repeat++)
        name = guarded_printf(arena, "%s_%zu", clean, repeat);
    return name;
}

void partitions_find(Partitions *partitions, const InputFiles *files, TrCall *call,
                     GuardedArena *arena)
{
    for (size_t i = 0; i < files->count; i++) {
        PartitionFolder folder;
        for (const char *rest = files->items[i].name; partition_next(&rest, &folder);) {
            if (has_key(partitions, &folder))
                continue;
            PartitionKey key = { .spelled = guarded_text(arena, folder.key, folder.key_length),
                                 .name = column_name(partitions, &folder, call, arena) };
            GUARDED_PUSH(arena, partitions->keys, partitions->count, key);
        }
    }
}

size_t partitions_index(const Partitions *partitions, const char *name)
{
    for (size_t i = 0; name && i < partitions->count; i++) {
        if (strcmp(partitions->keys[i].name, name) == 0)
            return i;
    }
    return SIZE_MAX;
}

bool partition_value(const char *name, const PartitionKey *key, Context *context, Value *value)
{
    PartitionFolder folder;
    *value = tr_null();
    if (!partition_find(name, key->spelled, &folder))
        return false;
    size_t length = folder.value_length;
    if (length == strlen(NULL_PARTITION) && memcmp(folder.value, NULL_PARTITION, length) == 0)
        return true;
    char *text = context_alloc(context, length + COPY_SLACK);
    if (text) {
        length = partition_unescape(text, folder.value, length);
        *value = value_as_text(context, value_bytes(TR_BYTEARRAY, text, length));
    }
    return true;
}

/* Whether AS names the key, though the source has no such field. */
static bool is_declared(const LoadSpec *spec, const Field *schema, const PartitionFolder *folder)
{
    for (size_t i = spec->schema.count; i < schema->count; i++) {
        if (schema->fields[i].name && partition_has_key(folder, schema->fields[i].name))
            return true;
    }
    return false;
}

bool partitions_check_file(const LoadSpec *spec, const Field *schema, bool whole_rows,
                           const InputFile *file, Error *err)
{
    PartitionFolder folder;
    for (const char *rest = file->name; spec->has_partitions && partition_next(&rest, &folder);) {
        if (has_key(&spec->partitions, &folder) ||
            !(whole_rows || is_declared(spec, schema, &folder)))
            continue;
        error_run(err, "\"%s\" has the partition column \"%.*s\", which the LOAD did not find",
                  file->name, (int)folder.key_length, folder.key);
        return error_hint(err, "If a STORE in this script writes it, put exec; before the LOAD. If "
                               "only some partitions have it, put SET " TR_EVERY_PARTITION
                               " true there.");
    }
    return true;
}

/* ---- Storing ---- */

/* As in a script, `dt` also finds `a::dt` if no field has that very name. */
static size_t count_matches(const Field *schema, const char *name, size_t *column)
{
    size_t matches = 0;
    for (size_t i = 0; i < schema->count; i++) {
        const char *own = schema->fields[i].name ? schema->fields[i].name : "";
        size_t start = strlen(own) - size_min(strlen(name), strlen(own));
        if (!*name || strcmp(own + start, name) != 0 || (start > 0 && own[start - 1] != ':'))
            continue;
        *column = i;
        if (start == 0)
            return 1;
        matches++;
    }
    return matches;
}

static bool is_taken(const Partitions *partitions, size_t column)
{
    for (size_t i = 0; i < partitions->count; i++) {
        if (partitions->keys[i].column == column)
            return true;
    }
    return false;
}

static bool add_key(StoreSpec *spec, const char *name, GuardedArena *arena, Error *err)
{
    const char *colon = strrchr(name, ':');
    PartitionKey key = { .name = colon ? colon + 1 : name };
    size_t matches = count_matches(&spec->schema, name, &key.column);
    const char *fault = NULL;
    if (matches != 1)
        fault = matches ? "several fields have that name" : "there is no such field";
    else if (type_is_complex(spec->schema.fields[key.column].type))
        fault = "a tuple, bag or map cannot name a folder";
    else if (partitions_index(&spec->partitions, key.name) != SIZE_MAX)
        fault = "it is given twice";
    if (fault)
        return error_script(err, spec->callee.where, "cannot partition by \"%s\": %s", name, fault);
    Buffer *spelled = GUARDED_NEW(arena, Buffer);
    guarded_defer(arena, buffer_release, spelled);
    partition_escape(spelled, key.name, strlen(key.name), true);
    key.spelled = buffer_text(spelled);
    GUARDED_PUSH(arena, spec->partitions.keys, spec->partitions.count, key);
    return !spelled->failed || error_no_memory(err);
}

bool partitions_from_option(StoreSpec *spec, GuardedArena *arena, Error *err)
{
    const char *list = NULL;
    for (size_t i = 0; !list && i < spec->callee.option_count; i++) {
        if (strncasecmp(spec->callee.options[i], OPTION, strlen(OPTION)) == 0)
            list = spec->callee.options[i] + strlen(OPTION);
    }
    if (!list)
        return true;
    do {
        list += strspn(list, " ");
        size_t length = strcspn(list, ",");
        char *name = guarded_text(arena, list, length);
        for (list += length; length > 0 && name[length - 1] == ' ';)
            name[--length] = '\0';
        if (!add_key(spec, name, arena, err))
            return false;
    } while (*list++);
    Field *kept = NULL;
    size_t count = 0;
    for (size_t i = 0; i < spec->schema.count; i++) {
        if (!is_taken(&spec->partitions, i))
            GUARDED_PUSH(arena, kept, count, spec->schema.fields[i]);
    }
    spec->schema.fields = kept;
    spec->schema.count = count;
    return count > 0 || error_script(err, spec->callee.where,
                                     "cannot partition by every field: the files would hold none");
}

/* `part` is a file's path inside the output. */
static bool has_other_keys(const Partitions *partitions, const char *part)
{
    size_t count = 0;
    for (PartitionFolder folder; partition_next(&part, &folder); count++) {
        if (count == partitions->count ||
            !partition_has_key(&folder, partitions->keys[count].spelled))
            return true;
    }
    return count > 0 && count < partitions->count;
}

bool partitions_check_folder(const StoreSpec *spec, Error *err)
{
    InputFiles files = { 0 };
    bool fits = !fs_is_folder(spec->path) || folder_first_file(spec->path, &files, err);
    const char *part = files.count ? files.items[0].path + strlen(spec->path) + 1 : "";
    if (has_other_keys(&spec->partitions, part)) {
        error_run(err, "output \"%s\" is already partitioned by other columns", spec->location);
        error_detail(err, "It holds \"%s\".", part);
        fits = error_hint(err, "Name the same columns in the same order, or remove it with rmf.");
    }
    input_files_free(&files);
    return fits;
}

void partitions_spell(Buffer *out, const Partitions *partitions, const Value *values)
{
    for (size_t i = 0; i < partitions->count; i++) {
        buffer_add_text(out, partitions->keys[i].spelled);
        buffer_add_byte(out, '=');
        if (values[i].type == TR_NULL)
            buffer_add_text(out, NULL_PARTITION);
        else
            partition_escape(out, values[i].as.text, values[i].length, false);
        buffer_add_byte(out, '/');
    }
}
