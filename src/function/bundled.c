/* bundled.c - the index of the plugins that come with Trotter.
 *
 * The build lists their rows in a file beside them (make/index_plugins.c). It is read when a name,
 * an extension or a scheme is first missed, and tells which plugin to load, if any. */
#include "base/file.h"
#include "function/catalog.h"

#include <stdlib.h>

#define MOST_INDEX_BYTES (16 * MIB)

/* A line holds the kind, the file, the package, the name, the flags and the extensions, with tabs
 * between. */
static bool add_row(BundledIndex *index, char *line, const char *path, Error *err)
{
    const char *kind = strsep(&line, "\t");
    BundledRow row = { .file = strsep(&line, "\t") };
    row.package = strsep(&line, "\t");
    row.name = strsep(&line, "\t");
    const char *flags = strsep(&line, "\t");
    row.extensions = line;
    while (row.kind < ROW_KIND_COUNT && strcmp(kind, row_kind_name(row.kind)) != 0)
        row.kind++;
    if (!flags || !line || row.kind == ROW_KIND_COUNT) {
        error_run(err, "the index of bundled plugins, \"%s\", is damaged", path);
        return error_hint(err, "Install Trotter again.");
    }
    row.flags = (unsigned)strtoul(flags, NULL, 10);
    return ARENA_PUSH(&index->arena, index->rows, index->count, row, err);
}

static bool read_index(BundledIndex *index, Error *err)
{
    char path[PATH_MAX];
    if (!bundled_path("index", path))
        return true;
    Buffer file = { 0 };
    bool read =
        file_load(path, MOST_INDEX_BYTES, &file) || error_system(err, "cannot read \"%s\"", path);
    char *text = read ? arena_text(&index->arena, file.bytes, file.length) : NULL;
    buffer_free(&file);
    if (!text)
        return read && error_no_memory(err);
    while (text && *text) {
        if (!add_row(index, strsep(&text, "\n"), path, err))
            return false;
    }
    return true;
}

const BundledIndex *bundled_index(Registry *registry, Error *err)
{
    if (registry->bundled)
        return registry->bundled;
    BundledIndex *index = calloc(1, sizeof *index);
    if (index ? read_index(index, err) : error_no_memory(err))
        return registry->bundled = index;
    bundled_index_free(index);
    return NULL;
}

void bundled_index_free(BundledIndex *index)
{
    if (index)
        arena_free(&index->arena);
    free(index);
}

bool registry_visit_names(Registry *registry, NameVisitor *visit, void *self, Error *err)
{
    for (RowKind kind = ROW_FUNCTION; kind <= ROW_STORER; kind++) {
        for (RowCursor at = { 0 }; next_row(registry, kind, &at);)
            visit(self, at.row->name);
    }
    const BundledIndex *index = bundled_index(registry, err);
    for (size_t i = 0; index && i < index->count; i++) {
        const BundledRow *row = &index->rows[i];
        char full_name[256];
        snprintf(full_name, sizeof full_name, "%s%s%s", row->package, *row->package ? "." : "",
                 row->name);
        Match loaded = registry_find(registry, row->kind, full_name);
        if (row->kind != ROW_FILE_SYSTEM &&
            !(loaded.entry && strcmp(loaded.row->name, row->name) == 0))
            visit(self, row->name);
    }
    return index != NULL;
}
