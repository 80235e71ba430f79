#include "format/codec/codec.h"
#include "format/encode.h"
#include "format/own_files.h"
#include "format/partitions.h"
#include "format/spec.h"
#include "format/standalone.h"

#include <strings.h>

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
    if (spec->folder.block_size)
        return true;
    const char *name = spec->folder.compression;
    const Codec *by_path = spec->path && !name ? codec_for_path(spec->path) : NULL;
    /* One file is what its name says. */
    name = spec->path && !name && !spec->folder.one_file ? codec_property(settings) : name;
    spec->codec = name ? codec_named(name) : NULL;
    if (by_path && (!spec->codec || strcmp(spec->codec->extension, by_path->extension) != 0))
        spec->codec = by_path;
    if (spec->codec || !name)
        return true;
    error_script(err, spec->where, "compression codec \"%s\" is not known", name);
    return error_hint(err, "The codecs are GzipCodec, BZip2Codec, ZStandardCodec, DefaultCodec, "
                           "SnappyCodec and Lz4Codec.");
}

static bool prepare_sink(StorageScope scope, StoreSpec *spec)
{
    TrSink sink = sink_of(spec->function);
    if ((sink.flags & TR_PARTITIONS) && !partitions_from_option(spec, scope.arena, scope.err))
        return false;
    TrFolder *folder = &spec->folder;
    const char *location = spec->location;
    const char *end = strrchr(location, codec_for_path(location) ? '.' : '\0');
    folder->location = guarded_text(scope.arena, location, (size_t)(end - location));
    Standalone **slot = standalone_slot(scope.arena);
    *slot = standalone_sink(&sink, spec->callee, scope.settings, scope.err);
    if (*slot) {
        EncoderSetup setup = { spec->function, spec->callee, &spec->schema, &(*slot)->call, NULL };
        Buffer unused = { 0 };
        Encoder encoder;
        encoder_borrow(&encoder, &setup, &unused, &(*slot)->context);
        encoder_prepare(&encoder, folder);
        folder->location = NULL;
        folder->compression = spec_copy_name(folder->compression, scope.arena);
        folder->extension = spec_copy_name(folder->extension, scope.arena);
        folder->one_file &= spec->partitions.count == 0;
        folder->one_part |= folder->one_file || !(sink.flags & TR_PARALLEL);
    }
    if (!standalone_empty_slot(slot, scope.err))
        return false;
    if ((sink.route || spec->partitions.count > 0) && (!spec->path || folder->one_file))
        return error_script(scope.err, spec->callee.where, "%s needs a folder to write to",
                            sink.name);
    return true;
}

StoreSpec *store_spec_new(StorageScope scope, const char *location, Span where, Callee callee,
                          const Field *schema)
{
    StoreSpec *spec = GUARDED_NEW(scope.arena, StoreSpec);
    *spec =
        (StoreSpec){ .location = location, .where = where, .callee = callee, .schema = *schema };
    spec->stores_before = scope.stores_before;
    if (!registry_sink(scope.registry, callee.name, callee.where, &spec->function, scope.err))
        return spec_fail_at(scope.err, callee.where);
    unsigned flags = sink_of(spec->function).flags;
    const char *path = path_resolve(location, scope.settings, scope.arena, scope.err);
    if (!path && !own_files_excuse(flags, scope.err))
        return spec_fail_at(scope.err, where);
    spec->path = path && !path_is_standard_stream(path) ? path : NULL;
    if (!prepare_sink(scope, spec))
        return spec_fail_at(scope.err, callee.where);
    spec->path = spec->folder.no_files ? NULL : spec->path;
    spec->real_path = spec_without_links(spec->path ? spec->path : "-", scope.arena);
    return (flags & TR_OWN_FILES) || choose_codec(spec, scope.settings, scope.err) ? spec : NULL;
}

StoreSpec *store_spec_dump(StorageScope scope, Span where, const Field *schema)
{
    StoreSpec *spec = GUARDED_NEW(scope.arena, StoreSpec);
    *spec = (StoreSpec){
        .location = "-",
        .where = where,
        .callee = { .name = "DUMP", .where = where },
        .schema = *schema,
    };
    registry_sink(scope.registry, "org.apache.pig.builtin.PigDump", where, &spec->function,
                  scope.err);
    return spec;
}
