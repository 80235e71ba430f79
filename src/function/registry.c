#include "fs/fs.h"
#include "function/builtins/builtins.h"
#include "function/call.h"
#include "function/catalog.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

/* ---- Rows ---- */

const char *row_kind_name(RowKind kind)
{
    static const char *const names[] = { "function", "loader", "storer",
                                         "source",   "sink",   "file system" };
    return names[kind];
}

RowKind row_namespace(RowKind kind)
{
    return kind == ROW_SOURCE ? ROW_LOADER : kind == ROW_SINK ? ROW_STORER : kind;
}

const Row *entry_row(const Entry *entry, RowKind kind, size_t index)
{
    const TrPlugin *tables = entry->tables;
    const void *row = NULL;
    if (kind == ROW_FUNCTION && tables->functions)
        row = &tables->functions[index];
    else if (kind == ROW_LOADER && tables->loaders)
        row = &tables->loaders[index];
    else if (kind == ROW_STORER && tables->storers)
        row = &tables->storers[index];
    else if (kind == ROW_SOURCE && tables->sources)
        row = &tables->sources[index];
    else if (kind == ROW_SINK && tables->sinks)
        row = &tables->sinks[index];
    else if (kind == ROW_FILE_SYSTEM && tables->file_systems)
        row = &tables->file_systems[index];
    return row && ((const Row *)row)->name ? row : NULL;
}

bool next_row(const Registry *registry, RowKind kind, RowCursor *at)
{
    for (; at->entry_index < registry->count; at->entry_index++, at->kind = 0) {
        at->entry = &registry->entries[at->entry_index];
        for (; at->kind < ROW_KIND_COUNT; at->kind++, at->index = 0) {
            if (row_namespace(at->kind) == row_namespace(kind) &&
                (at->row = entry_row(at->entry, at->kind, at->index++)))
                return true;
        }
    }
    return false;
}

const TrFunction *overload_after(const TrFunction *function)
{
    for (const TrFunction *other = function + 1; other->name; other++) {
        if (strcmp(other->name, function->name) == 0)
            return other;
    }
    return NULL;
}

/* ---- Finding names ---- */

const char *last_name_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* How closely a name fits a row, from worst to best. */
typedef enum Fit {
    FIT_NONE,
    FIT_PART,    /* It is the end of the row's name. */
    FIT_ROW,     /* It is the row's name, perhaps after the end of the package. */
    FIT_BUILTIN, /* Either of those, and the row is a builtin. */
    FIT_FULL,
} Fit;

static bool ends_with_parts(const char *whole, size_t whole_length, const char *end, size_t length)
{
    return length <= whole_length && memcmp(whole + whole_length - length, end, length) == 0 &&
           (length == whole_length || whole[whole_length - length - 1] == '.');
}

static Fit name_fit(const char *name, const char *package, const char *row_name)
{
    size_t length = strlen(name);
    size_t row_length = strlen(row_name);
    if (length < row_length)
        return ends_with_parts(row_name, row_length, name, length) ? FIT_PART : FIT_NONE;
    if (!ends_with_parts(name, length, row_name, row_length))
        return FIT_NONE;
    if (length == row_length)
        return package ? FIT_ROW : FIT_FULL;
    size_t before = length - row_length - 1;
    if (!package || !ends_with_parts(package, strlen(package), name, before))
        return FIT_NONE;
    return before == strlen(package) ? FIT_FULL : FIT_ROW;
}

bool name_fits(const char *name, const char *package, const char *row_name)
{
    return name_fit(name, package, row_name) != FIT_NONE;
}

static bool same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* What Apache Pig has built in counts as a builtin, even if it lies in a bundled plugin. */
static bool is_builtin(const Entry *entry)
{
    return !entry->origin ||
           (entry->automatic && same_text(entry->tables->package, BUILTIN_PACKAGE));
}

/* Looks among the plugins that were loaded automatically, or among all else. */
static Match find_as_spelled(const Registry *registry, RowKind kind, const char *name,
                             bool automatic)
{
    Match match = { 0 };
    Fit best = FIT_NONE;
    for (RowCursor at = { 0 }; next_row(registry, kind, &at);) {
        const Entry *entry = at.entry;
        if ((entry->automatic && !is_builtin(entry)) != automatic)
            continue;
        Fit fit = name_fit(name, entry->tables->package, at.row->name);
        if (entry->per_call && fit != FIT_FULL)
            continue;
        if (fit != FIT_NONE && fit != FIT_FULL && is_builtin(entry))
            fit = FIT_BUILTIN;
        bool hides = entry->supersedes && match.entry && match.entry != entry && fit == best &&
                     same_text(entry->tables->package, match.entry->tables->package);
        if (fit > best || hides) {
            match = (Match){ entry, at.row, at.kind, NULL };
            best = fit;
        } else if (fit == best && match.entry && match.entry != entry && entry->origin) {
            match.rival = entry;
        }
    }
    return match;
}

Match registry_find(const Registry *registry, RowKind kind, const char *name)
{
    Match match = find_as_spelled(registry, kind, name, false);
    const char *generic = match.entry ? NULL : builtin_for_class(name);
    if (generic)
        match = find_as_spelled(registry, kind, generic, false);
    return match.entry || is_sql_habit(name) ? match : find_as_spelled(registry, kind, name, true);
}

static Match find_builtin(const Registry *registry, const char *name)
{
    char full[128];
    snprintf(full, sizeof full, BUILTIN_PACKAGE ".%s", name);
    return find_as_spelled(registry, ROW_FUNCTION, full, false);
}

/* The bundled plugin that has this builtin function, or NULL. The index must have been read. */
static const char *builtin_file(const Registry *registry, const char *name)
{
    for (size_t i = 0; i < registry->bundled->count; i++) {
        const BundledRow *row = &registry->bundled->rows[i];
        if (row->kind == ROW_FUNCTION && same_text(row->package, BUILTIN_PACKAGE) &&
            same_text(row->name, name))
            return row->file;
    }
    return NULL;
}

bool registry_load_for_name(Registry *registry, RowKind kind, const char *name, Span where,
                            Error *err)
{
    const Entry *entry = registry_find(registry, kind, name).entry;
    if ((!entry || entry->automatic) && registry->resolve) {
        if (!registry->resolve(registry, kind, name, where, err))
            return false;
        entry = registry_find(registry, kind, name).entry;
    }
    bool registered = entry && !entry->automatic;
    if (registered && !entry->origin)
        return true;
    const BundledIndex *index = bundled_index(registry, err);
    for (size_t i = 0; index && i < index->count; i++) {
        const BundledRow *row = &index->rows[i];
        if (row_namespace(row->kind) == kind && name_fits(name, row->package, row->name) &&
            (!registered || same_text(row->package, BUILTIN_PACKAGE)) &&
            !registry_load_bundled(registry, row->file, where, err))
            return false;
    }
    if (!index || kind != ROW_FUNCTION)
        return index != NULL;
    const TrFunction *function = (const TrFunction *)registry_find(registry, kind, name).row;
    const char *file = function ? builtin_file(registry, function->builtin) : NULL;
    return !file || registry_load_bundled(registry, file, where, err);
}

Match registry_follow(const Registry *registry, Match match)
{
    const TrFunction *function = (const TrFunction *)match.row;
    return function && function->builtin ? find_builtin(registry, function->builtin) : match;
}

static Match find_one(Registry *registry, RowKind kind, const char *name, Span where, Error *err)
{
    if (!registry_load_for_name(registry, kind, name, where, err))
        return (Match){ 0 };
    Match match = registry_find(registry, kind, name);
    if (!match.entry) {
        registry_explain_miss(registry, kind, name, where, err);
    } else if (match.rival) {
        error_script(err, where, "%s \"%s\" is in two plugins", row_kind_name(kind), name);
        error_detail(err, "They are \"%s\" and \"%s\".", match.entry->origin, match.rival->origin);
        if (match.entry->tables->package)
            error_hint(err, "Write the name in full, as in %s.%s.", match.entry->tables->package,
                       match.row->name);
        return (Match){ 0 };
    }
    return match;
}

bool registry_function(Registry *registry, const char *name, Span where, Overloads *found,
                       Error *err)
{
    Match named = find_one(registry, ROW_FUNCTION, name, where, err);
    Match match = registry_follow(registry, named);
    if (match.entry)
        *found = (Overloads){ (const TrFunction *)match.row, !match.entry->origin };
    else if (named.entry)
        error_script(err, where, "function \"%s\" stands for no builtin", name);
    return match.entry != NULL;
}

bool registry_function_for(Registry *registry, const struct Callee *callee, Overloads *found,
                           Error *err)
{
    if (!registry_function(registry, callee->name, callee->where, found, err))
        return false;
    const Entry *entry = registry_find(registry, ROW_FUNCTION, callee->name).entry;
    return !entry || !entry->per_call ||
           (registry->configure(registry, entry, callee, err) &&
            registry_function(registry, callee->name, callee->where, found, err));
}

static LoadFunction as_load_function(Match match)
{
    return (LoadFunction){ match.kind == ROW_SOURCE ? (const TrSource *)match.row : NULL,
                           match.kind == ROW_LOADER ? (const TrLoader *)match.row : NULL,
                           match.entry && is_builtin(match.entry) };
}

static StoreFunction as_store_function(Match match)
{
    return (StoreFunction){ match.kind == ROW_SINK ? (const TrSink *)match.row : NULL,
                            match.kind == ROW_STORER ? (const TrStorer *)match.row : NULL,
                            match.entry && is_builtin(match.entry) };
}

bool registry_source(Registry *registry, const char *name, Span where, LoadFunction *found,
                     Error *err)
{
    *found = as_load_function(find_one(registry, ROW_LOADER, name, where, err));
    return found->source || found->loader;
}

bool registry_sink(Registry *registry, const char *name, Span where, StoreFunction *found,
                   Error *err)
{
    *found = as_store_function(find_one(registry, ROW_STORER, name, where, err));
    return found->sink || found->storer;
}

/* ---- Finding extensions and schemes ---- */

static const char *row_extensions(RowKind kind, const Row *row)
{
    if (kind == ROW_SOURCE)
        return ((const TrSource *)row)->extensions;
    return kind == ROW_SINK ? ((const TrSink *)row)->extensions : NULL;
}

static unsigned row_flags(RowKind kind, const Row *row)
{
    if (kind == ROW_SOURCE)
        return ((const TrSource *)row)->flags;
    return kind == ROW_SINK ? ((const TrSink *)row)->flags : 0;
}

static bool has_extension(const char *path, const char *extensions)
{
    size_t end = strlen(path);
    while (extensions && *extensions) {
        size_t length = strcspn(extensions, " ");
        if (length && length <= end && strncasecmp(path + end - length, extensions, length) == 0)
            return true;
        extensions += length + (extensions[length] == ' ');
    }
    return false;
}

static bool claims(RowKind kind, const char *name, const char *extensions, const char *location)
{
    return kind == ROW_FILE_SYSTEM ? strcasecmp(name, location) == 0
                                   : has_extension(location, extensions);
}

static Match find_claimant(const Registry *registry, RowKind kind, const char *location,
                           unsigned barred)
{
    Match match = { 0 };
    for (RowCursor at = { 0 }; next_row(registry, kind, &at);) {
        if (claims(kind, at.row->name, row_extensions(at.kind, at.row), location) &&
            !(row_flags(at.kind, at.row) & barred) && (!match.entry || !at.entry->automatic))
            match = (Match){ at.entry, at.row, at.kind, NULL };
    }
    return match;
}

/* A row with a flag in `barred` claims nothing, and its plugin is not loaded. */
static bool find_owner(Registry *registry, RowKind kind, const char *location, unsigned barred,
                       Span where, Match *match, Error *err)
{
    *match = find_claimant(registry, kind, location, barred);
    if (match->entry)
        return true;
    const BundledIndex *index = bundled_index(registry, err);
    for (size_t i = 0; index && i < index->count; i++) {
        const BundledRow *row = &index->rows[i];
        if (row->kind != kind || (row->flags & barred) ||
            !claims(kind, row->name, row->extensions, location))
            continue;
        bool loaded = registry_load_bundled(registry, row->file, where, err);
        *match = find_claimant(registry, kind, location, barred);
        return loaded;
    }
    return index != NULL;
}

bool registry_source_for(Registry *registry, const char *path, bool bare, Span where,
                         LoadFunction *found, Error *err)
{
    Match match;
    bool searched =
        find_owner(registry, ROW_SOURCE, path, bare ? 0 : TR_NEEDS_USING, where, &match, err);
    *found = as_load_function(match);
    return searched;
}

bool registry_sink_for(Registry *registry, const char *path, Span where, StoreFunction *found,
                       Error *err)
{
    Match match;
    bool searched = find_owner(registry, ROW_SINK, path, TR_NEEDS_USING, where, &match, err);
    *found = as_store_function(match);
    return searched;
}

bool registry_file_system(Registry *registry, const char *scheme, Span where,
                          const TrFileSystem **found, Error *err)
{
    Match match;
    bool searched = find_owner(registry, ROW_FILE_SYSTEM, scheme, 0, where, &match, err);
    *found = (const TrFileSystem *)match.row;
    return searched;
}

/* ---- Checking a plugin's tables ---- */

static const char *aggregate_fault(const TrFunction *function)
{
    const TrAggregate *aggregate = function->aggregate;
    if (!(aggregate->update && aggregate->merge && aggregate->finish))
        return "is an aggregate without all of update, merge and finish";
    if (aggregate->state_count == 0)
        return "is an aggregate without a state_count";
    if (aggregate->state_count > MOST_STATE_CELLS)
        return "has more than 64 values in its state";
    if (aggregate->update_rows && !(function->flags & (TR_READS_FIRST_FIELD | TR_READS_NO_FIELD)))
        return "has update_rows without a TR_READS_ flag";
    if (aggregate->update_rows && (function->flags & TR_BUFFERS))
        return "has both update_rows and buffers";
    return NULL;
}

static const char *function_fault(const Registry *registry, const TrFunction *function)
{
    const TrAggregate *aggregate = function->aggregate;
    if (function->builtin)
        return find_builtin(registry, function->builtin).entry ||
                       builtin_file(registry, function->builtin)
                   ? NULL
                   : "stands for no builtin";
    if (!function->eval && !function->eval_rows && !aggregate)
        return "has none of eval, eval_rows and aggregate";
    if (!function->returns && !function->schema)
        return "has neither returns nor schema";
    return aggregate ? aggregate_fault(function) : NULL;
}

static const char *source_fault(const TrSource *source)
{
    if (!source->read_block == !source->read_split)
        return "must have one of read_block and read_split";
    return source->read_split && !source->begin_file ? "has read_split without begin_file" : NULL;
}

static const char *row_fault(const Registry *registry, RowKind kind, const Row *row)
{
    if (kind == ROW_SOURCE)
        return source_fault((const TrSource *)row);
    if (kind == ROW_LOADER)
        return ((const TrLoader *)row)->read ? NULL : "has no read";
    if (kind == ROW_SINK)
        return ((const TrSink *)row)->write ? NULL : "has no write";
    if (kind == ROW_STORER)
        return ((const TrStorer *)row)->write ? NULL : "has no write";
    return kind == ROW_FUNCTION ? function_fault(registry, (const TrFunction *)row) : NULL;
}

static bool is_repeated(const Entry *entry, RowKind kind, size_t index)
{
    const Row *row = entry_row(entry, kind, index);
    for (size_t i = 0; i < index; i++) {
        const Row *earlier = entry_row(entry, kind, i);
        if (strcmp(earlier->name, row->name) == 0 &&
            (kind != ROW_FUNCTION ||
             same_text(((const TrFunction *)earlier)->takes, ((const TrFunction *)row)->takes)))
            return true;
    }
    return false;
}

/* The entry that already answers to the longest name that the row could be called by. */
static const Entry *earlier_owner(const Registry *registry, const Entry *entry, RowKind kind,
                                  const Row *row)
{
    const char *package = entry->tables->package;
    for (RowCursor at = { 0 }; kind != ROW_FILE_SYSTEM && next_row(registry, kind, &at);) {
        if (!entry->automatic && !at.entry->automatic &&
            (same_text(at.entry->tables->package, package) || (!package && !at.entry->origin)) &&
            strcmp(at.row->name, row->name) == 0)
            return at.entry;
    }
    return NULL;
}

static bool check_rows(const Registry *registry, const Entry *entry, RowKind kind, Span where,
                       Error *err)
{
    const Row *row;
    for (size_t i = 0; (row = entry_row(entry, kind, i)); i++) {
        const char *fault = row_fault(registry, kind, row);
        const Entry *owner = earlier_owner(registry, entry, kind, row);
        if (!fault && is_repeated(entry, kind, i))
            fault = "is a duplicate: it is listed twice";
        if (!fault && owner)
            fault = "is a duplicate of one that exists";
        if (!fault)
            continue;
        error_script(err, where, "%s \"%s\" in plugin \"%s\" %s", row_kind_name(kind), row->name,
                     entry->origin, fault);
        if (owner) {
            error_detail(err, "The other is in %s.", owner->origin ? owner->origin : "Trotter");
            error_hint(err, "Rename it, or give the plugin a .package of its own.");
        }
        return false;
    }
    return true;
}

/* ---- The registry ---- */

bool registry_add_builtins(Registry *registry, const TrPlugin *tables, Error *err)
{
    Entry entry = { .tables = tables };
    return ARENA_PUSH(&registry->arena, registry->entries, registry->count, entry, err);
}

bool registry_add_checked(Registry *registry, Entry entry, Span where, Error *err)
{
    char resolved[PATH_MAX];
    const char *library = fs_canonical(entry.origin, resolved) ? resolved : entry.origin;
    entry.library = arena_text(&registry->arena, library, strlen(library));
    entry.origin = arena_text(&registry->arena, entry.origin, strlen(entry.origin));
    if (!entry.origin || !entry.library)
        return error_no_memory(err);
    for (RowKind kind = 0; kind < ROW_KIND_COUNT && !registry->skips_checks; kind++) {
        if (!bundled_index(registry, err) || !check_rows(registry, &entry, kind, where, err))
            return false;
    }
    return ARENA_PUSH(&registry->arena, registry->entries, registry->count, entry, err);
}

Registry *registry_new(Error *err)
{
    Registry *registry = calloc(1, sizeof *registry);
    if (!registry) {
        error_no_memory(err);
        return NULL;
    }
    for (const Family *family = builtin_families; family->title; family++) {
        if (!registry_add_builtins(registry, &family->tables, err)) {
            registry_free(registry);
            return NULL;
        }
    }
    return registry;
}

void registry_free(Registry *registry)
{
    call_forget_latest();
    if (!registry)
        return;
    bundled_index_free(registry->bundled);
    arena_free(&registry->arena);
    free(registry);
}

RegistryMark registry_mark(const Registry *registry)
{
    return (RegistryMark){ arena_mark(&registry->arena), registry->entries, registry->count,
                           registry->missing_jars, registry->call_count };
}

void registry_rewind(Registry *registry, RegistryMark mark)
{
    call_forget_latest();
    arena_rewind(&registry->arena, mark.arena);
    registry->entries = mark.entries;
    registry->count = mark.count;
    registry->missing_jars = mark.missing_jars;
    registry->call_count = mark.call_count;
}

size_t registry_next_call_number(Registry *registry)
{
    return ++registry->call_count;
}

const TrPlugin *registry_tables(const Registry *registry, size_t index)
{
    return index < registry->count ? registry->entries[index].tables : NULL;
}
