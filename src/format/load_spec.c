#include "format/formats.h"
#include "format/spec.h"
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

static void ask_loader(LoadSpec *spec, Call *call, GuardedArena *arena)
{
    const TrLoader *loader = spec->loader;
    const char *path =
        loader->schema ? paths_first(&spec->paths, arena, &call->context->error) : NULL;
    const Call *outer = call_enter(call);
    const Field *schema = loader->schema ? loader->schema(&call->public, path) : NULL;
    bool has_lines = loader->has_lines && loader->has_lines(&call->public);
    call_leave(outer);
    if (schema && schema->count > 0 && !context_failed(call->context))
        spec->schema = copy_field(schema, arena);
    if (has_lines) {
        TrLoader *by_lines = guarded_copy(arena, loader, sizeof *loader);
        by_lines->measure = NULL;
        spec->loader = by_lines;
    }
}

const LoadSpec *load_spec_new(StorageScope scope, const char *location, Span where, Callee callee)
{
    LoadSpec *spec = GUARDED_NEW(scope.arena, LoadSpec);
    *spec = (LoadSpec){
        .location = location, .where = where, .callee = callee, .schema = field_of(TR_TUPLE)
    };
    spec->stores_before = scope.stores_before;
    const TrLoader *loader = registry_loader(scope.registry, callee.name, callee.where, scope.err);
    spec->loader = loader;
    if (!loader || !paths_resolve(&spec->paths, location, scope.settings, scope.arena, scope.err))
        return spec_fail_at(scope.err, where);
    Paths *real = &spec->real_paths;
    for (size_t i = 0; i < spec->paths.count; i++)
        GUARDED_PUSH(scope.arena, real->items, real->count,
                     spec_without_links(spec->paths.items[i], scope.arena));
    if (!loader->read && !loader_is_delimited(loader)) {
        error_script(scope.err, callee.where, "loader \"%s\" has no read callback", callee.name);
        return NULL;
    }

    Standalone **slot = standalone_slot(scope.arena);
    *slot = standalone_loader(loader, callee, scope.settings, scope.err);
    if (*slot)
        ask_loader(spec, &(*slot)->call, scope.arena);
    return standalone_empty_slot(slot, scope.err) ? spec : spec_fail_at(scope.err, callee.where);
}
