/* tables.c - a plugin's tables, whichever release of the headers it was built against.
 *
 * Descriptors grow at their ends, so a plugin's rows may be shorter than ours. Each table is copied
 * into rows of our own size, padded with zeros, and nothing else needs to know about versions. */
#include "function/catalog.h"

#define SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(void *))

static const TrSizes own_sizes = TR_SIZES;

/* For plugins that state no sizes: all of version 1, and later ones that do without TR_PLUGIN. */
_Static_assert(TR_VERSION == 2, "each earlier version needs its sizes here");
static const TrSizes version_1_sizes = {
    .plugin = SIZE_THROUGH(TrPlugin, storers),
    .function = SIZE_THROUGH(TrFunction, builtin),
    .aggregate = SIZE_THROUGH(TrAggregate, update_rows),
    .loader = SIZE_THROUGH(TrLoader, data),
    .storer = SIZE_THROUGH(TrStorer, data),
};

typedef struct Copier {
    Arena *arena;
    bool failed;
} Copier;

static void *copy_rows(Copier *copier, const char *rows, size_t count, size_t size, size_t own_size)
{
    char *copy = arena_zeroed(copier->arena, count + 1, own_size);
    copier->failed |= !copy;
    for (size_t i = 0; copy && i < count; i++)
        memcpy(copy + i * own_size, rows + i * size, size < own_size ? size : own_size);
    return copy;
}

static void *copy_table(Copier *copier, const void *table, size_t size, size_t own_size)
{
    if (!table || !size)
        return NULL;
    size_t count = 0;
    while (((const Row *)((const char *)table + count * size))->name)
        count++;
    return copy_rows(copier, table, count, size, own_size);
}

const TrPlugin *tables_copy(Arena *arena, const TrPlugin *given, const TrSizes *sizes)
{
    if (!sizes)
        sizes = given->version == 1 ? &version_1_sizes : &own_sizes;
    Copier copier = { .arena = arena };
    TrPlugin *own = copy_rows(&copier, (const char *)given, 1, sizes->plugin, sizeof *own);
    if (!own)
        return NULL;
    TrFunction *functions = copy_table(&copier, own->functions, sizes->function, sizeof *functions);
    for (TrFunction *function = functions; function && function->name; function++) {
        if (function->aggregate)
            function->aggregate = copy_rows(&copier, (const char *)function->aggregate, 1,
                                            sizes->aggregate, sizeof(TrAggregate));
    }
    own->functions = functions;
    own->loaders = copy_table(&copier, own->loaders, sizes->loader, sizeof(TrLoader));
    own->storers = copy_table(&copier, own->storers, sizes->storer, sizeof(TrStorer));
    own->sources = copy_table(&copier, own->sources, sizes->source, sizeof(TrSource));
    own->sinks = copy_table(&copier, own->sinks, sizes->sink, sizeof(TrSink));
    own->file_systems =
        copy_table(&copier, own->file_systems, sizes->file_system, sizeof(TrFileSystem));
    return copier.failed ? NULL : own;
}
