#include "common/merge.h"

/* A field of the joined schema, while it grows. */
typedef struct Merged {
    TrField field;          /* Its `fields` have room for `capacity`. */
    const char *file;       /* The first to give it a type. */
    struct Merged *members; /* Beside field.fields. */
    size_t capacity;
} Merged;

/* The way down to a field, for messages. */
typedef struct FieldPath {
    const struct FieldPath *parent;
    const char *name;
} FieldPath;

static const char *const type_names[] = {
    "null",      "boolean",   "int",        "long",       "float", "double", "datetime",
    "bytearray", "chararray", "biginteger", "bigdecimal", "map",   "tuple",  "bag",
};

static const char *spell_path(TrCall *call, const FieldPath *path)
{
    if (!path)
        return "";
    const char *above = spell_path(call, path->parent);
    return path->name
               ? tr_c_string(call, tr_printf(call, "%s%s%s", above, *above ? "." : "", path->name))
               : above;
}

static bool fail_clash(TrCall *call, const FieldPath *path, TrType type, const char *files,
                       TrType other, const char *other_file)
{
    tr_fail(call, "the column \"%s\" is of type %s in %s, but %s in \"%s\"", spell_path(call, path),
            type_names[type], files, type_names[other], other_file);
    tr_hint(call, "LOAD these files apart, cast the column to one type, and join them with UNION "
                  "ONSCHEMA.");
    return false;
}

static bool same_name(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

size_t merge_find(const TrField *parent, size_t index, const TrField *among)
{
    const char *name = parent->fields[index].name;
    size_t count = among->fields ? among->count : 0;
    if (index < count && (!name || parent->type == TR_MAP || !among->fields[index].name))
        return index;
    /* Files mostly agree, so the search starts at the same place. */
    for (size_t i = 0; i < count; i++) {
        if (same_name(name, among->fields[(index + i) % count].name))
            return (index + i) % count;
    }
    return NO_FIELD;
}

static bool copy_name(TrCall *call, const char *name, const char **copy)
{
    char *room = name ? tr_alloc(call, strlen(name) + 1) : NULL;
    *copy = room ? memcpy(room, name, strlen(name) + 1) : NULL;
    return room || !name;
}

static bool add_member(TrCall *call, Merged *parent, const char *name)
{
    size_t count = parent->field.count;
    if (count == parent->capacity) {
        parent->capacity = 2 * count + 1;
        TrField *fields = tr_alloc(call, parent->capacity * sizeof *fields);
        Merged *members = tr_alloc(call, parent->capacity * sizeof *members);
        if (!fields || !members)
            return false;
        for (size_t i = 0; i < count; i++) {
            fields[i] = parent->field.fields[i];
            members[i] = parent->members[i];
        }
        parent->field.fields = fields;
        parent->members = members;
    }
    parent->members[parent->field.count++] = (Merged){ 0 };
    return copy_name(call, name, &parent->members[count].field.name);
}

static bool join(TrCall *call, Merged *merged, const TrField *own, const char *file,
                 const FieldPath *path)
{
    if (own->type == TR_NULL)
        return true;
    if (merged->field.type == TR_NULL) {
        merged->field.type = own->type;
        if (!copy_name(call, file, &merged->file) ||
            !copy_name(call, own->tuple_name, &merged->field.tuple_name))
            return false;
    }
    if (merged->field.type != own->type)
        return fail_clash(call, path, merged->field.type,
                          tr_c_string(call, tr_printf(call, "\"%s\"", merged->file)), own->type,
                          file);
    bool is_first = merged->field.count == 0;
    for (size_t i = 0; own->fields && i < own->count; i++) {
        size_t at = is_first ? NO_FIELD : merge_find(own, i, &merged->field);
        if (at == NO_FIELD) {
            at = merged->field.count;
            if (!add_member(call, merged, own->fields[i].name))
                return false;
        }
        Merged *member = &merged->members[at];
        if (!join(call, member, &own->fields[i], file, &(FieldPath){ path, own->fields[i].name }))
            return false;
        TrField *shown = (TrField *)&merged->field.fields[at];
        *shown = member->field;
        shown->type = shown->type == TR_NULL ? TR_BYTEARRAY : shown->type;
    }
    return true;
}

const TrField *merge_listing(TrCall *call, TrListing *listing, FileSchema *read, void *self)
{
    Merged *merged = tr_alloc(call, sizeof *merged);
    if (!merged)
        return NULL;
    *merged = (Merged){ 0 };
    const TrInputFile *file;
    for (size_t i = 0; (file = tr_file_at(listing, i)); i++) {
        const TrField *own = read(call, file, self);
        if (own && !join(call, merged, own, file->name, NULL))
            return NULL;
    }
    return merged->field.fields ? &merged->field : NULL;
}

static bool fail_extra(TrCall *call, const TrScan *scan, const FieldPath *path)
{
    tr_fail(call, "\"%s\" has the column \"%s\", which is not in the schema taken from %s",
            scan->file->name, spell_path(call, path), scan->schema_files);
    tr_hint(call, "To take the schema from every partition, put SET " TR_EVERY_PARTITION
                  " true before the LOAD. To do without the column, name the ones that you need in "
                  "a FOREACH.");
    return false;
}

static bool check(TrCall *call, const TrScan *scan, const TrField *joined, const TrField *own,
                  const FieldPath *path)
{
    /* A bytearray may hold anything. */
    if (own->type == TR_NULL || joined->type == TR_BYTEARRAY)
        return true;
    if (own->type != joined->type)
        return fail_clash(call, path, joined->type, scan->schema_files, own->type,
                          scan->file->name);
    for (size_t i = 0; joined->fields && own->fields && i < own->count; i++) {
        FieldPath below = { path, own->fields[i].name };
        size_t at = merge_find(own, i, joined);
        if (at == NO_FIELD && scan->whole_rows)
            return fail_extra(call, scan, &below);
        if (at != NO_FIELD && !check(call, scan, &joined->fields[at], &own->fields[i], &below))
            return false;
    }
    return true;
}

bool merge_check(TrCall *call, const TrScan *scan, const TrField *own)
{
    return check(call, scan, scan->schema, own, NULL);
}
