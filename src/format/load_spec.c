#include "format/own_files.h"
#include "format/partitions.h"
#include "format/source_file.h"
#include "format/standalone.h"

static Field copy_field(const Field *field, GuardedArena *arena)
{
    Field copy = *field;
    copy.name = spec_copy_name(field->name, arena);
    copy.tuple_name = spec_copy_name(field->tuple_name, arena);
    if (field->fields) {
        Field *fields = GUARDED_ARRAY(arena, Field, field->count);
        for (size_t i = 0; i < field->count; i++)
            fields[i] = copy_field(&field->fields[i], arena);
        copy.fields = fields;
    }
    return copy;
}

static void release_listing(void *listing)
{
    source_listing_free(listing);
}

static const char *name_files(const InputFiles *files, GuardedArena *arena)
{
    if (files->count <= 1)
        return files->count ? guarded_printf(arena, "\"%s\"", files->items->name) : "no file";
    return guarded_printf(arena, "\"%s\" %s \"%s\"", files->items->name,
                          files->count == 2 ? "and" : "to", files->items[files->count - 1].name);
}

static const Callee *copy_caster(const char *const *words, GuardedArena *arena)
{
    Callee caster = { .name = spec_copy_name(*words, arena) };
    const char **options = NULL;
    while (*++words)
        GUARDED_PUSH(arena, options, caster.option_count, spec_copy_name(*words, arena));
    caster.options = options;
    return guarded_copy(arena, &caster, sizeof caster);
}

static void ask_source(LoadSpec *spec, Call *call, GuardedArena *arena)
{
    TrSource *source = &spec->source;
    const char *first =
        source->schema ? paths_first(&spec->paths, arena, &call->context->error) : NULL;
    SourceListing *listing = GUARDED_NEW(arena, SourceListing);
    *listing = source_listing(spec, first, call);
    guarded_defer(arena, release_listing, listing);
    const Call *outer = call_enter(call);
    if (source->has_lines && source->has_lines(&call->public))
        source->measure = NULL;
    const Field *schema = source->schema ? source->schema(&call->public, &listing->public) : NULL;
    call_leave(outer);
    spec->has_partitions = listing->public.partitions;
    if (spec->has_partitions && !context_failed(call->context) && tr_file_count(&listing->public))
        partitions_find(&spec->partitions, &listing->files, &call->public, arena);
    spec->schema_files = name_files(&listing->files, arena);
    if (listing->public.caster)
        spec->caster = copy_caster(listing->public.caster, arena);
    const char *note = listing->public.note;
    call->refused &= !listing->is_listed; /* A bad file is no mistake in the script. */
    source_listing_free(listing);
    spec->note = spec_copy_name(note, arena);
    if (schema && schema->count > 0 && !context_failed(call->context))
        spec->schema = copy_field(schema, arena);
}

static LoadSpec *begin_spec(StorageScope scope, const char *location, Span where, Callee callee)
{
    LoadSpec *spec = GUARDED_NEW(scope.arena, LoadSpec);
    *spec = (LoadSpec){
        .location = location, .where = where, .callee = callee, .schema = field_of(TR_TUPLE)
    };
    spec->stores_before = scope.stores_before;
    if (!registry_source(scope.registry, callee.name, callee.where, &spec->function, scope.err))
        return NULL;
    spec->source = source_of(spec->function);
    return spec;
}

static LoadSpec *finish_spec(StorageScope scope, LoadSpec *spec)
{
    Standalone **slot = standalone_slot(scope.arena);
    *slot = standalone_source(&spec->source, spec->callee, scope.settings, scope.err);
    if (*slot)
        ask_source(spec, &(*slot)->call, scope.arena);
    return standalone_empty_slot(slot, scope.err) ? spec
                                                  : spec_fail_at(scope.err, spec->callee.where);
}

LoadSpec *load_spec_new(StorageScope scope, const char *location, Span where, Callee callee)
{
    LoadSpec *spec = begin_spec(scope, location, where, callee);
    if (!spec)
        return spec_fail_at(scope.err, where);
    if (!paths_resolve(&spec->paths, location, scope.settings, scope.arena, scope.err)) {
        if (!own_files_excuse(spec->source.flags, scope.err))
            return spec_fail_at(scope.err, where);
        spec->paths.count = 0;
    }
    Paths *real = &spec->real_paths;
    for (size_t i = 0; i < spec->paths.count; i++)
        GUARDED_PUSH(scope.arena, real->items, real->count,
                     spec_without_links(spec->paths.items[i], scope.arena));
    return finish_spec(scope, spec);
}

static void release_files(void *files)
{
    input_files_free(files);
}

/* An input that is missing or barred is left for the job to report. */
const char *load_first_file(StorageScope scope, const char *location)
{
    Paths paths;
    if (!paths_resolve(&paths, location, scope.settings, scope.arena, scope.err))
        return NULL;
    InputFiles *files = GUARDED_NEW(scope.arena, InputFiles);
    guarded_defer(scope.arena, release_files, files);
    Error failure = { 0 };
    if (paths_first(&paths, scope.arena, scope.err) &&
        !paths_list(&paths, (FileChoice){ .kind = FILES_FIRST }, files, &failure) &&
        errno != ENOENT && errno != EACCES && errno != ELOOP && files->count == 0)
        *scope.err = failure;
    const char *first = files->count ? spec_copy_name(files->items->path, scope.arena) : NULL;
    input_files_free(files);
    return first;
}

const LoadSpec *load_spec_of_command(StorageScope scope, const char *name, Span where,
                                     Callee callee)
{
    LoadSpec *spec = begin_spec(scope, name, where, callee);
    return spec ? finish_spec(scope, spec) : NULL;
}

const char *load_record_end(const LoadSpec *spec, const Settings *settings)
{
    const char *end = settings_property(settings, TR_RECORD_DELIMITER);
    return end && *end && !spec->source.measure && !load_reads_command(spec) ? end : NULL;
}
