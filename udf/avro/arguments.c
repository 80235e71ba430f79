#include "arguments.h"

#include "common/options.h"

#include <jansson.h>
#include <strings.h>

#define BLANKS " \t\r\n"

AvroType *arguments_parse_schema(TrCall *call, TrValue text)
{
    const char *fault;
    AvroType *type = avro_parse(call, text, true, &fault);
    if (!type)
        tr_fail(call, "the Avro schema is not valid: %s", fault);
    return type;
}

static bool read_file(TrCall *call, const char *path, TrValue *bytes)
{
    *bytes = tr_read_file(call, path);
    if (bytes->type == TR_NULL)
        tr_fail(call, "cannot read \"%s\": %s", path, strerror(errno));
    return bytes->type != TR_NULL;
}

static bool read_from_memory(TrCall *call, const TrInputFile *file, void *bytes, size_t length,
                             uint64_t offset)
{
    (void)call;
    memcpy(bytes, (const char *)file->state + offset, length);
    return true;
}

/* The schema of an Avro data file. */
static bool read_example(TrCall *call, const char *path, TrValue *schema)
{
    TrValue bytes;
    if (!read_file(call, path, &bytes))
        return false;
    TrInputFile file = { path, path, bytes.length, (void *)bytes.as.text, read_from_memory, NULL };
    FileWindow window = { .call = call, .file = &file };
    AvroHeader header;
    if (!avro_read_header(&window, &header))
        tr_fail(call, "\"%s\" %s", path, window.fault);
    free(window.bytes);
    *schema = header.schema;
    return !window.fault;
}

static bool choose_codec(TrCall *call, const char *name, Arguments *arguments)
{
    arguments->codec = avro_codec(name);
    if (!arguments->codec)
        tr_fail(call, "the codec \"%s\" is unknown: Avro has " AVRO_CODECS, name);
    return arguments->codec != NULL;
}

static bool is_true(const char *text)
{
    return text && strcasecmp(text, "true") == 0;
}

static bool read_codec_properties(TrCall *call, Arguments *arguments)
{
    const char *name = tr_property(call, "avro.output.codec");
    bool compress = is_true(tr_property(call, "mapred.output.compress")) ||
                    is_true(tr_property(call, "mapreduce.output.fileoutputformat.compress"));
    return choose_codec(call, name ? name : compress ? "deflate" : "null", arguments);
}

static bool read_own(TrCall *call, bool storing, Arguments *arguments)
{
    if (!storing && call->option_count > 0) {
        tr_fail(call, "it takes no options in a LOAD");
        return false;
    }
    int64_t precision = 38, scale = 18;
    if (!options_check(call, "compression partition precision scale") ||
        !option_number(call, "precision", 1, 1000, &precision))
        return false;
    scale = scale < precision ? scale : precision / 2;
    if (!option_number(call, "scale", 0, precision, &scale))
        return false;
    arguments->precision = (int32_t)precision;
    arguments->scale = (int32_t)scale;
    const char *codec = option_text(call, "compression");
    return choose_codec(call, codec ? codec : "snappy", arguments);
}

/* ---- The builtin ---- */

static bool is_flag(const char *word, const char *letter, const char *name)
{
    size_t dashes = strspn(word, "-");
    return dashes > 0 && (strcmp(word + dashes, letter) == 0 || strcmp(word + dashes, name) == 0);
}

static bool read_flags(TrCall *call, const char *text, bool storing, Arguments *arguments)
{
    char *words = (char *)tr_c_string(call, tr_string(call, text)), *rest = NULL;
    for (char *word = *words ? strtok_r(words, BLANKS, &rest) : NULL; word;
         word = strtok_r(NULL, BLANKS, &rest)) {
        const char *value;
        if (is_flag(word, "r", "allowrecursive")) {
            arguments->recursive = true;
        } else if (is_flag(word, "d", "doublecolons")) {
            arguments->double_colons = true;
        } else if (is_flag(word, "n", "namespace") && (value = strtok_r(NULL, BLANKS, &rest))) {
            arguments->name_space = value;
        } else if (is_flag(word, "f", "schemafile") && (value = strtok_r(NULL, BLANKS, &rest))) {
            if (!read_file(call, value, &arguments->reader_schema))
                return false;
            arguments->writer_schema = arguments->reader_schema;
        } else if (is_flag(word, "e", "examplefile") && (value = strtok_r(NULL, BLANKS, &rest))) {
            if (storing && !read_example(call, value, &arguments->writer_schema))
                return false;
        } else {
            tr_fail(call, "the option \"%s\" is unknown, or lacks its value", word);
            tr_hint(call, "The options are -n NAMESPACE, -f SCHEMA_FILE, -e DATA_FILE, -r and -d.");
            return false;
        }
    }
    return true;
}

static bool read_builtin(TrCall *call, bool storing, Arguments *arguments)
{
    if (call->option_count > 2) {
        tr_fail(call, "it takes a schema or a record's name, and one text of options");
        return false;
    }
    const char *first = call->option_count > 0 ? call->options[0] : "";
    first += strspn(first, BLANKS);
    if (*first && strchr("{[\"", *first))
        arguments->reader_schema = arguments->writer_schema = tr_string(call, first);
    else if (*first)
        arguments->record_name = first;
    return call->option_count < 2 || read_flags(call, call->options[1], storing, arguments);
}

/* ---- Piggybank ---- */

static bool is(const char *key, const char *name)
{
    return strcasecmp(key, name) == 0;
}

/* Schemas are always checked, and always joined by name. */
static bool read_switch(const char *key, Arguments *arguments)
{
    arguments->ignore_bad_files |= is(key, "ignore_bad_files");
    return is(key, "ignore_bad_files") || is(key, "no_schema_check") || is(key, "multiple_schemas");
}

static bool add_choice(TrCall *call, const char *digits, const char *type, Arguments *arguments)
{
    FieldChoice *choice = tr_alloc(call, sizeof *choice);
    if (!choice)
        return false;
    *choice = (FieldChoice){ strtoul(digits, NULL, 10), type, arguments->choices };
    arguments->choices = choice;
    return true;
}

static bool read_pair(TrCall *call, const char *key, const char *value, Arguments *arguments)
{
    value += strspn(value, BLANKS);
    if (is(key, "schema") || is(key, "schema_uri")) {
        arguments->reader_schema = tr_string(call, value);
        if (is(key, "schema_uri") && !read_file(call, value, &arguments->reader_schema))
            return false;
        arguments->writer_schema = arguments->reader_schema;
        return true;
    }
    if (is(key, "same"))
        return read_example(call, value, &arguments->writer_schema);
    if (is(key, "data"))
        return read_example(call, value, &arguments->definitions);
    if (is(key, "schema_file"))
        return read_file(call, value, &arguments->definitions);
    if (strncmp(key, "field", 5) == 0 && key[5] && !key[5 + strspn(key + 5, "0123456789")])
        return add_choice(call, key + 5, value, arguments);
    if (is(key, "nullable"))
        arguments->nullable = is_true(value);
    if (is(key, "nullable") || is(key, "debug") || is(key, "index"))
        return true;
    tr_fail(call, "the option \"%s\" is unknown", key);
    return false;
}

static bool read_object(TrCall *call, const char *text, Arguments *arguments)
{
    json_error_t error;
    json_t *object = json_loads(text, 0, &error);
    bool ok = object != NULL;
    if (!ok)
        tr_fail(call, "its options are not JSON: %s", error.text);
    for (void *at = json_object_iter(object); ok && at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
        TrValue copy =
            dumped ? tr_string(call, json_is_string(value) ? json_string_value(value) : dumped)
                   : tr_fail(call, "out of memory");
        free(dumped);
        ok = json_is_false(value) && !is(key, "nullable")
                 ? true
                 : read_switch(key, arguments) ||
                       read_pair(call, key, tr_c_string(call, copy), arguments);
    }
    json_decref(object);
    return ok;
}

static bool read_piggybank(TrCall *call, Arguments *arguments)
{
    const char *const *options = call->options;
    if (call->option_count == 1 && options[0][strspn(options[0], BLANKS)] == '{')
        return read_object(call, options[0], arguments);
    for (size_t i = 0; i < call->option_count; i++) {
        const char *key = options[i];
        if (read_switch(key, arguments))
            continue;
        if (++i == call->option_count) {
            tr_fail(call, "the option \"%s\" is unknown, or lacks its value", key);
            return false;
        }
        if (!read_pair(call, key, options[i], arguments))
            return false;
    }
    return true;
}

bool arguments_read(TrCall *call, bool storing, Arguments *arguments)
{
    Dialect dialect = *(const Dialect *)call->data;
    *arguments = (Arguments){ .dialect = dialect,
                              .record_name = "pig_output",
                              .precision = 38,
                              .scale = 18,
                              .recursive = dialect != DIALECT_BUILTIN,
                              .nullable = true };
    if (dialect == DIALECT_TRUE_TYPES)
        return read_own(call, storing, arguments);
    return (dialect == DIALECT_BUILTIN ? read_builtin(call, storing, arguments)
                                       : read_piggybank(call, arguments)) &&
           (!storing || read_codec_properties(call, arguments));
}
