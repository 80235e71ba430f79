#include "function/services.h"

#include "base/client.h"
#include "fs/fs.h"
#include "function/big_bytes.h"
#include "function/borrow.h"
#include "function/regex/regex.h"
#include "sort/bag_sort.h"
#include "syntax/script.h"
#include "value/bag.h"
#include "value/cast.h"
#include "value/compare.h"
#include "value/copy.h"

static Arena *arena_of(TrCall *public)
{
    Call *call = (Call *)public;
    return call->lasting ? call->lasting : &call->context->arena;
}

static void *host_alloc(TrCall *call, size_t size)
{
    void *memory = arena_alloc(arena_of(call), size);
    if (!memory)
        error_no_memory(&call_context(call)->error);
    return memory;
}

static void host_fail(TrCall *public, const char *format, va_list args)
{
    Call *call = (Call *)public;
    Error *err = &call->context->error;
    char message[sizeof err->message];
    vsnprintf(message, sizeof message, format, args);
    call->refused |= !error_failed(err);
    error_set(err, ERROR_RUN, call->callee.where, "%s: %s", call->callee.name, message);
}

static void host_hint(TrCall *call, const char *text)
{
    if (context_failed(call_context(call)))
        error_hint(&call_context(call)->error, "%s", text);
}

static void host_count(TrCall *public, const TrCause *given, Value sample)
{
    Call *call = (Call *)public;
    Cause cause = { .text = given->text, .hint = given->hint, .harmless = given->harmless };
    context_count(call->context, call->callee.where, &cause, sample);
}

static void host_warn(TrCall *call, const char *cause, Value sample)
{
    host_count(call, &(TrCause){ .text = cause }, sample);
}

static const char *host_property(TrCall *call, const char *key)
{
    return settings_property(call_context(call)->workspace->settings, key);
}

static const char *host_path(TrCall *call, const char *path)
{
    char room[PATH_MAX];
    return tr_c_string(call, tr_string(call, client_path(path, room)));
}

static Value host_copy(TrCall *call, Type type, const void *items, size_t count)
{
    size_t item_size = type == TR_MAP ? 2 * sizeof(Value) : type == TR_TUPLE ? sizeof(Value) : 1;
    if (count > LONGEST_TEXT / item_size)
        return tr_fail(call, "a %s is larger than the limit of %zu MiB", type_name(type),
                       LONGEST_TEXT / MIB);
    char *copy = host_alloc(call, count * item_size);
    if (!copy)
        return tr_null();
    bytes_copy(copy, items, count * item_size);
    return value_bytes(type, copy, count);
}

static Value host_read_file(TrCall *call, const char *path)
{
    Buffer file = { 0 };
    bool read = fs_load(path, LONGEST_TEXT, &file);
    int cause = read ? ENOMEM : errno;
    Value contents = read ? host_copy(call, TR_BYTEARRAY, file.bytes, file.length) : tr_null();
    buffer_free(&file);
    errno = cause;
    return contents;
}

static int host_temp_file(TrCall *call)
{
    Context *context = call_context(call);
    return temp_file_create(context->spill->folder, &context->error);
}

/* The larger copy is like any new value: it is moved to where the state lives after the callback.
 */
static void *host_grow_buffer(TrCall *call, Value *cell, size_t size)
{
    const Binding *binding = ((Call *)call)->binding;
    if (!binding || !(binding->function->flags & TR_BUFFERS))
        tr_fail(call, "tr_buffer is for an aggregate that sets TR_BUFFERS");
    else if (size > LONGEST_TEXT)
        tr_fail(call, "a buffer is larger than the limit of %zu MiB", LONGEST_TEXT / MIB);
    char *bytes = context_failed(call_context(call)) ? NULL : host_alloc(call, size);
    if (!bytes)
        return NULL;
    size_t kept = cell->type == TR_BYTEARRAY ? cell->length : 0;
    bytes_copy(bytes, cell->as.text, kept);
    memset(bytes + kept, 0, size - kept);
    *cell = value_bytes(TR_BYTEARRAY, bytes, size);
    return bytes;
}

static Value host_cast(TrCall *public, Value value, const Field *type)
{
    Call *call = (Call *)public;
    if (type->type == TR_CHARARRAY)
        return value_as_text(call->context, value);
    return value_cast(call->context, value, type, call->callee.where);
}

static int host_compare(TrCall *call, Value a, Value b)
{
    return value_compare(call_context(call), a, b);
}

static const Field *host_parse_schema(TrCall *public, const char *text)
{
    Call *call = (Call *)public;
    Error *err = &call->context->error;
    Field *schema = ARENA_NEW(arena_of(public), Field);
    if (schema ? schema_parse(text, arena_of(public), schema, err) : error_no_memory(err))
        return schema;
    error_locate(err, call->callee.where);
    return NULL;
}

static Value host_bag_sort(TrCall *call, Value bag, size_t field)
{
    BagSortKey key = { .field = field, .order = KEY_ASCENDING };
    return bag_sort(call_context(call), bag, (BagOrder){ &key, 1 }, NO_LIMIT);
}

/* A bag that a plugin is building. */
typedef struct OpenBag {
    BagBuilder builder; /* First, so that the plugin's builder is its OpenBag. */
    TrCall *call;
    bool ended;
    bool marked;
    ArenaMark mark;    /* Tidying rewinds to here, */
    size_t tidy_above; /* once the arena holds this much. */
} OpenBag;

static BagBuilder *host_bag_begin(TrCall *call)
{
    Context *context = call_context(call);
    OpenBag *bag = context_alloc(context, sizeof *bag);
    if (!bag)
        return NULL;
    /* gcc would build a compound literal on the stack, and stall as it copied that. */
    memset(bag, 0, sizeof *bag);
    bag->builder.context = context;
    bag->call = call;
    bag->tidy_above = arena_used(&context->arena) + MOST_LEFTOVERS;
    return &bag->builder;
}

static bool is_usable(BagBuilder *builder)
{
    const OpenBag *bag = (OpenBag *)builder;
    if (bag && bag->ended)
        tr_fail(bag->call, "it used a bag's builder after tr_bag_end");
    return bag && !context_failed(builder->context);
}

static void host_bag_add(BagBuilder *builder, const Value *fields, size_t count)
{
    if (is_usable(builder))
        bag_add(builder, fields, count);
}

static Value host_bag_end(BagBuilder *builder)
{
    if (!is_usable(builder))
        return tr_null();
    ((OpenBag *)builder)->ended = true;
    return bag_end(builder);
}

static bool keep_all(Value *values, size_t count, Arena *arena)
{
    for (size_t i = 0; i < count; i++) {
        if (!value_keep(&values[i], arena))
            return false;
    }
    return true;
}

static void host_bag_tidy(BagBuilder *builder, Value *keep, size_t count)
{
    OpenBag *bag = (OpenBag *)builder;
    if (!is_usable(builder) || arena_used(&builder->context->arena) <= bag->tidy_above)
        return;
    Arena *arena = &builder->context->arena;
    if (!bag->marked) {
        /* A detached bag is released with the arena, so the mark comes after it. */
        bag->marked = bag_detach(builder);
        bag->mark = arena_mark(arena);
    }
    Arena shelter = { 0 };
    bool kept = keep_all(keep, count, &shelter);
    if (kept)
        arena_rewind(arena, bag->mark);
    if (!kept || !keep_all(keep, count, arena)) {
        error_no_memory(&builder->context->error);
        memset(keep, 0, count * sizeof *keep);
    }
    bag->tidy_above = arena_used(arena) + MOST_LEFTOVERS + shelter.size + count * sizeof *keep;
    arena_free(&shelter);
}

static void release_regex(void *regex)
{
    regex_free(regex);
}

static TrRegex *host_regex(TrCall *call, Value pattern, bool whole)
{
    Error *err = &call_context(call)->error;
    if (!type_is_text(pattern.type)) {
        tr_fail(call, "a regular expression must be text, not %s", type_name(pattern.type));
        return NULL;
    }
    Regex *regex = regex_new(pattern, whole ? REGEX_WHOLE : REGEX_FIND, err);
    if (!regex || arena_defer(arena_of(call), release_regex, regex))
        return (TrRegex *)regex;
    error_no_memory(err);
    return NULL;
}

static Value host_regex_groups(TrCall *call, TrRegex *compiled, Value text)
{
    Regex *regex = (Regex *)compiled;
    Error *err = &call_context(call)->error;
    if (!regex || !type_is_text(text.type) || !regex_start(regex, text, err) ||
        !regex_next(regex, err))
        return tr_null();
    size_t count = regex_group_count(regex) + 1;
    Value *groups = host_alloc(call, count * sizeof *groups);
    if (!groups)
        return tr_null();
    for (size_t i = 0; i < count; i++) {
        groups[i] = regex_group(regex, i);
        groups[i].type = groups[i].type == TR_NULL ? TR_NULL : text.type;
    }
    return value_tuple(groups, count);
}

const TrHost trotter_host = {
    .alloc = host_alloc,
    .fail = host_fail,
    .hint = host_hint,
    .warn = host_warn,
    .copy = host_copy,
    .cast = host_cast,
    .compare = host_compare,
    .parse_schema = host_parse_schema,
    .bag_size = bag_size,
    .bag_read = bag_read,
    .bag_begin = host_bag_begin,
    .bag_add = host_bag_add,
    .bag_sort = host_bag_sort,
    .bag_end = host_bag_end,
    .regex = host_regex,
    .regex_groups = host_regex_groups,
    .bag_tidy = host_bag_tidy,
    .builtin = borrow_builtin,
    .invoke = borrow_invoke,
    .count = host_count,
    .property = host_property,
    .biginteger = biginteger_from_bytes,
    .biginteger_bytes = biginteger_to_bytes,
    .grow_buffer = host_grow_buffer,
    .path = host_path,
    .read_file = host_read_file,
    .temp_file = host_temp_file,
    .is_name = script_is_field_name,
};

/* ---- Checking a plugin's values ---- */

static const Field untyped = { .type = TR_BYTEARRAY };

static bool check(Call *call, Value value, const Field *type, size_t depth);

static bool check_fields(Call *call, Value tuple, const Field *type, size_t depth)
{
    bool known = type->fields && type->count;
    if (known && tuple.length > type->count) {
        tr_fail(&call->public, "it returned a tuple of %u fields where its schema declares %zu",
                tuple.length, type->count);
        return false;
    }
    for (size_t i = 0; i < tuple.length; i++) {
        if (!check(call, tuple.as.fields[i], known ? &type->fields[i] : &untyped, depth))
            return false;
    }
    return true;
}

static bool check_members(Call *call, Value value, const Field *type, size_t depth)
{
    static const Field key_type = { .type = TR_CHARARRAY };
    if (depth > DEEPEST_VALUE) {
        tr_fail(&call->public, "it returned a value more than %d levels deep", DEEPEST_VALUE);
        return false;
    }
    if (value.type == TR_TUPLE)
        return check_fields(call, value, type, depth);
    if (value.type == TR_BAG) {
        BagReader reader = bag_read(value);
        for (const Value *tuple; (tuple = tr_bag_next(&reader));) {
            if (!check_fields(call, *tuple, type, depth))
                return false;
        }
        return true;
    }
    for (size_t i = 0; i < value.length; i++) {
        const Value *pair = &value.as.fields[2 * i];
        if (pair[0].type == TR_NULL)
            tr_fail(&call->public, "it returned a map with a null key");
        if (pair[0].type == TR_NULL || !check(call, pair[0], &key_type, depth) ||
            !check(call, pair[1], type->fields ? type->fields : &untyped, depth))
            return false;
    }
    return true;
}

static inline bool check(Call *call, Value value, const Field *type, size_t depth)
{
    bool is_value = (unsigned)value.type < TYPE_COUNT;
    if (value.type == type->type || value.type == TR_NULL ||
        (type->type == TR_BYTEARRAY && is_value))
        return !type_is_complex(value.type) || check_members(call, value, type, depth + 1);
    tr_fail(&call->public, "it returned %s where its schema declares %s",
            is_value ? type_name(value.type) : "an unknown type", type_name(type->type));
    return error_hint(&call->context->error,
                      "Correct the declared result, or convert the value with tr_cast.");
}

bool call_check_value(Call *call, Value value, const Field *type)
{
    return check(call, value, type, 0);
}
