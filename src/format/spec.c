#include "format/spec.h"

#include "format/codec/codec.h"
#include "format/formats.h"
#include "format/standalone.h"
#include "fs/tree.h"

#include <errno.h>
#include <strings.h>
#include <unistd.h>

static void *fail_at(Error *err, Span where)
{
    error_locate(err, where);
    return NULL;
}

static void release_standalone(void *slot)
{
    standalone_free(*(Standalone **)slot, NULL);
}

/* A place for an instance, so that it is freed even if the guard abandons the work. */
static Standalone **standalone_slot(GuardedArena *arena)
{
    Standalone **slot = GUARDED_NEW(arena, Standalone *);
    guarded_defer(arena, release_standalone, slot);
    return slot;
}

static bool empty_slot(Standalone **slot, Error *err)
{
    Standalone *standalone = *slot;
    *slot = NULL;
    return standalone && standalone_end_check(standalone, err);
}

static const char *copy_name(const char *name, GuardedArena *arena)
{
    return name ? guarded_text(arena, name, strlen(name)) : NULL;
}

static Field copy_field(const Field *field, GuardedArena *arena)
{
    Field copy = *field;
    copy.name = copy_name(field->name, arena);
    copy.tuple_name = copy_name(field->tuple_name, arena);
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

/* A link that leads nowhere yet may come to lead to any output, so it stands for the root. */
static const char *without_links(const char *path, GuardedArena *arena)
{
    char resolved[PATH_MAX];
    if (path_is_standard_stream(path))
        return path;
    if (tree_resolve(path, resolved) >= 0)
        return copy_name(resolved, arena);
    return access(path, F_OK) != 0 && errno == ENOENT ? "/" : path;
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
        return fail_at(scope.err, where);
    Paths *real = &spec->real_paths;
    for (size_t i = 0; i < spec->paths.count; i++)
        GUARDED_PUSH(scope.arena, real->items, real->count,
                     without_links(spec->paths.items[i], scope.arena));
    if (!loader->read && !loader_is_delimited(loader)) {
        error_script(scope.err, callee.where, "loader \"%s\" has no read callback", callee.name);
        return NULL;
    }

    Standalone **slot = standalone_slot(scope.arena);
    *slot = standalone_loader(loader, callee, scope.settings, scope.err);
    if (*slot)
        ask_loader(spec, &(*slot)->call, scope.arena);
    return empty_slot(slot, scope.err) ? spec : fail_at(scope.err, callee.where);
}

/* Hadoop has two names for a property, and the one that was set last holds. */
static const char *hadoop_property(const Settings *settings, const char *key, const char *old_key,
                                   const char *otherwise)
{
    for (size_t i = settings->property_count; i-- > 0;) {
        const Property *property = &settings->properties[i];
        if (strcmp(property->key, key) == 0 || strcmp(property->key, old_key) == 0)
            return property->value;
    }
    return otherwise;
}

/* The codec that Pig's properties name, or else Hadoop's. NULL if neither asks for one. */
static const char *codec_property(const Settings *settings)
{
    const char *hadoop_codec =
        hadoop_property(settings, "mapreduce.output.fileoutputformat.compress.codec",
                        "mapred.output.compression.codec", "DefaultCodec");
    if (property_is(settings, "output.compression.enabled", "true")) {
        const char *name = settings_property(settings, "output.compression.codec");
        return name ? name : hadoop_codec;
    }
    const char *enabled = hadoop_property(settings, "mapreduce.output.fileoutputformat.compress",
                                          "mapred.output.compress", "false");
    return strcasecmp(enabled, "true") == 0 ? hadoop_codec : NULL;
}

/* The storer's wish comes first, then the folder's name, then the properties. Where those two agree
 * on the extension, the properties choose the framing. */
static bool choose_codec(StoreSpec *spec, const Settings *settings, Error *err)
{
    const char *name = spec->folder.compression;
    const Codec *by_path = spec->path && !name ? codec_for_path(spec->path) : NULL;
    name = spec->path && !name ? codec_property(settings) : name;
    spec->codec = name ? codec_named(name) : NULL;
    if (by_path && (!spec->codec || strcmp(spec->codec->extension, by_path->extension) != 0))
        spec->codec = by_path;
    if (spec->codec && spec->codec->append && !spec->path)
        return error_script(err, spec->where, "%s needs a folder to write to", spec->codec->name);
    if (spec->codec || !name)
        return true;
    error_script(err, spec->where, "compression codec \"%s\" is not known", name);
    return error_hint(err, "The codecs are GzipCodec, BZip2Codec, ZStandardCodec, DefaultCodec, "
                           "SnappyCodec and Lz4Codec.");
}

static bool prepare_storer(StorageScope scope, StoreSpec *spec)
{
    const TrStorer *storer = spec->storer;
    Span where = spec->callee.where;
    if (!storer->write)
        return error_script(scope.err, where, "storer \"%s\" has no write callback", storer->name);
    if (storer->route && !spec->path)
        return error_script(scope.err, where, "%s needs a folder to write to", storer->name);
    Standalone **slot = standalone_slot(scope.arena);
    *slot = standalone_storer(storer, spec->callee, scope.settings, scope.err);
    if (*slot && storer->prepare) {
        const Call *outer = call_enter(&(*slot)->call);
        storer->prepare(&(*slot)->call.public, &spec->schema, &spec->folder);
        call_leave(outer);
        spec->folder.compression = copy_name(spec->folder.compression, scope.arena);
    }
    return empty_slot(slot, scope.err);
}

StoreSpec *store_spec_new(StorageScope scope, const char *location, Span where, Callee callee,
                          const Field *schema)
{
    StoreSpec *spec = GUARDED_NEW(scope.arena, StoreSpec);
    *spec =
        (StoreSpec){ .location = location, .where = where, .callee = callee, .schema = *schema };
    spec->stores_before = scope.stores_before;
    const char *path = path_resolve(location, scope.settings, scope.arena, scope.err);
    if (!path)
        return fail_at(scope.err, where);
    spec->path = path_is_standard_stream(path) ? NULL : path;
    spec->real_path = without_links(path, scope.arena);
    spec->storer = registry_storer(scope.registry, callee.name, callee.where, scope.err);
    if (!spec->storer || !prepare_storer(scope, spec))
        return fail_at(scope.err, callee.where);
    return choose_codec(spec, scope.settings, scope.err) ? spec : NULL;
}

StoreSpec *store_spec_dump(StorageScope scope, Span where, const Field *schema)
{
    StoreSpec *spec = GUARDED_NEW(scope.arena, StoreSpec);
    *spec = (StoreSpec){
        .location = "-",
        .where = where,
        .callee = { .name = dump_storer.name, .where = where },
        .storer = &dump_storer,
        .schema = *schema,
    };
    return spec;
}

bool load_reads_store(const LoadSpec *load, const StoreSpec *store)
{
    return store->path && (paths_may_reach(&load->paths, store->path) ||
                           paths_may_reach(&load->real_paths, store->real_path));
}

bool load_awaits_store(const LoadSpec *load, const StoreSpec *store)
{
    return load_reads_store(load, store) &&
           (load->stores_before > store->stores_before || access(store->path, F_OK) != 0);
}
