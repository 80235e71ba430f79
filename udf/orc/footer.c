#include "footer.h"

#include "common/names.h"
#include "plugin.h"

enum {
    DEEPEST_TYPE = 64,
    DEFAULT_CHUNK = 256 << 10,
    MOST_ROWS_IN_A_BYTE = 1 << 24, /* Runs of booleans under zstd come near it. */
};

/* Types are listed with each parent before its children, so one pass builds the tree. */
typedef struct TypeList {
    Input *input;
    Message rest;
    size_t taken;
} TypeList;

static bool refuse(Input *input, const char *what, const char *hint)
{
    if (!input->failed) {
        tr_fail(input->call, "\"%s\" %s", input->file->name, what);
        tr_hint(input->call, hint);
    }
    input->failed = true;
    return false;
}

static const FileType *as_struct(Input *input, const FileType *type, const char *name)
{
    if (!type || type->kind == KIND_STRUCT)
        return type;
    FileType *outer = input_array(input, 1, sizeof *outer);
    const FileType **children = input_array(input, 1, sizeof(FileType *));
    TrField *field = input_array(input, 1, sizeof *field);
    if (!field)
        return NULL;
    *children = type;
    *field = type->field;
    field->name = name;
    *outer = (FileType){ .kind = KIND_STRUCT,
                         .id = NO_COLUMN,
                         .children = children,
                         .count = 1,
                         .field = { .type = TR_TUPLE, .fields = field, .count = 1 } };
    return outer;
}

static bool name_members(Input *input, FileType *type, Message message)
{
    TrCall *call = input->call;
    TrField *fields = input_array(input, type->count, sizeof *fields);
    type->is_hollow = type->kind == KIND_STRUCT;
    for (size_t i = 0; fields && i < type->count; i++) {
        Entry name = { 0 };
        while (message_next(&message, &name) && name.field != TYPE_NAME)
            name = (Entry){ 0 };
        fields[i] = type->children[i]->field;
        fields[i].name = type->kind == KIND_UNION
                             ? tr_c_string(call, tr_printf(call, "member%zu", i))
                             : name_clean(call, name.body.at ? (const char *)name.body.at : "",
                                          name.body.left, i);
        type->is_hollow &= type->children[i]->is_hollow;
        if (!fields[i].name)
            return false;
    }
    type->field.fields = fields;
    type->field.count = type->count;
    return fields && names_make_unique(call, fields, type->count);
}

static bool describe(Input *input, FileType *type, Message message)
{
    static const TrType types[KIND_COUNT] = {
        [KIND_BOOLEAN] = TR_BOOLEAN,
        [KIND_BYTE] = TR_INT,
        [KIND_SHORT] = TR_INT,
        [KIND_INT] = TR_INT,
        [KIND_LONG] = TR_LONG,
        [KIND_FLOAT] = TR_FLOAT,
        [KIND_DOUBLE] = TR_DOUBLE,
        [KIND_STRING] = TR_CHARARRAY,
        [KIND_BINARY] = TR_BYTEARRAY,
        [KIND_TIMESTAMP] = TR_DATETIME,
        [KIND_LIST] = TR_BAG,
        [KIND_MAP] = TR_MAP,
        [KIND_STRUCT] = TR_TUPLE,
        [KIND_UNION] = TR_TUPLE,
        [KIND_DECIMAL] = TR_BIGDECIMAL,
        [KIND_DATE] = TR_DATETIME,
        [KIND_VARCHAR] = TR_CHARARRAY,
        [KIND_CHAR] = TR_CHARARRAY,
        [KIND_INSTANT] = TR_DATETIME,
        [KIND_GEOMETRY] = TR_BYTEARRAY,
        [KIND_GEOGRAPHY] = TR_BYTEARRAY,
    };
    bool is_pig = is_orc_storage(input->call);
    type->field.type = types[type->kind];
    if (type->kind == KIND_UNION && is_pig)
        return refuse(input, "has a union, for which OrcStorage has no type",
                      "LOAD it USING ORC(), which gives a union as a tuple.");
    if (type->field.type == TR_TUPLE)
        return name_members(input, type, message);
    if (type->count != (type->kind == KIND_MAP ? 2U : type->kind == KIND_LIST))
        return input_damaged(input, "a type has the wrong number of parts");
    if (type->kind == KIND_MAP) {
        type->field.fields = &type->children[1]->field;
        type->field.count = 1;
    } else if (type->kind == KIND_LIST) {
        const FileType *element = as_struct(input, type->children[0], is_pig ? NULL : "value");
        if (!element)
            return false;
        type->children[0] = element;
        type->field.fields = element->field.fields;
        type->field.count = element->field.count;
    } else if (type->kind == KIND_DECIMAL) {
        uint64_t scale = message_number(message, TYPE_SCALE);
        if (scale > DECIMAL_DIGITS)
            return input_damaged(input, "a decimal's scale is above 38");
        type->scale = message_number(message, TYPE_PRECISION) ? (int)scale : -1;
    }
    return true;
}

static size_t count_children(Message message)
{
    size_t count = 0;
    for (Entry entry; message_next(&message, &entry);) {
        count += entry.field == TYPE_CHILDREN && !entry.has_body;
        for (size_t i = 0; entry.field == TYPE_CHILDREN && i < entry.body.left; i++)
            count += entry.body.at[i] < 128;
    }
    return count;
}

static const FileType *read_type(TypeList *list, size_t depth)
{
    Input *input = list->input;
    Entry entry;
    do {
        if (!message_next(&list->rest, &entry))
            input_damaged(input, "a type is missing");
    } while (!input->failed && entry.field != FOOTER_TYPE);
    if (input->failed)
        return NULL;
    uint64_t kind = message_number(entry.body, TYPE_KIND);
    size_t count = count_children(entry.body);
    if (kind >= KIND_COUNT || count > list->rest.left)
        input_damaged(input, "a type is unknown");
    if (depth > DEEPEST_TYPE)
        refuse(input, "has types that are nested too deeply", "The limit is 64 levels.");
    FileType *type = input_array(input, 1, sizeof *type);
    const FileType **children = input_array(input, count, sizeof(FileType *));
    if (!children)
        return NULL;
    *type = (FileType){ (Kind)kind, list->taken++, .children = children, .count = count };
    for (size_t i = 0; i < count; i++) {
        children[i] = read_type(list, depth + 1);
        if (!children[i])
            return NULL;
    }
    return describe(input, type, entry.body) ? type : NULL;
}

/* Moves `*offset` on, if that leaves it within `end`. */
static bool advance(uint64_t *offset, uint64_t length, uint64_t end)
{
    if (*offset > end || length > end - *offset)
        return false;
    *offset += length;
    return true;
}

static bool read_stripes(Input *input, Footer *footer, Message message)
{
    Entry total;
    bool has_total = message_find(message, FOOTER_ROWS, &total);
    uint64_t rows_left = has_total ? total.number : INT64_MAX;
    uint64_t end = footer->metadata_offset;
    footer->stripes = input_array(input, message_count(message, FOOTER_STRIPE), sizeof(Stripe));
    uint64_t at = MAGIC_SIZE;
    for (Entry entry; footer->stripes && message_next(&message, &entry);) {
        if (entry.field != FOOTER_STRIPE)
            continue;
        Stripe *stripe = &footer->stripes[footer->stripe_count++];
        stripe->offset = message_number(entry.body, STRIPE_OFFSET);
        stripe->rows = message_number(entry.body, STRIPE_ROWS);
        bool sound = stripe->offset >= at;
        at = stripe->offset;
        sound = sound && advance(&at, message_number(entry.body, STRIPE_INDEX_LENGTH), end) &&
                advance(&at, message_number(entry.body, STRIPE_DATA_LENGTH), end);
        stripe->footer_offset = at;
        if (!sound || !advance(&at, message_number(entry.body, STRIPE_FOOTER_LENGTH), end))
            return input_damaged(input, "a stripe is out of place");
        stripe->end = at;
        if (stripe->rows > rows_left || stripe->rows / MOST_ROWS_IN_A_BYTE > at - stripe->offset)
            return input_damaged(input, "a stripe has too many rows");
        rows_left -= stripe->rows;
    }
    return footer->stripes &&
           (!has_total || !rows_left || input_damaged(input, "its stripes lack rows"));
}

static bool starts_as_orc(Input *input)
{
    char magic[MAGIC_SIZE] = { 0 };
    if (input->file->size >= MAGIC_SIZE)
        input->failed |= !tr_read_at(input->call, input->file, magic, MAGIC_SIZE, 0);
    return memcmp(magic, MAGIC, MAGIC_SIZE) == 0 ||
           refuse(input, "is not an ORC file", "An ORC file starts with the letters ORC.");
}

static bool read_postscript(Input *input, Footer *footer, uint64_t *footer_length)
{
    uint64_t size = input->file->size;
    unsigned char length;
    if (!starts_as_orc(input) || !tr_read_at(input->call, input->file, &length, 1, size - 1))
        return false;
    if (length + 1U + MAGIC_SIZE > size)
        return input_damaged(input, "it has no postscript");
    uint64_t start = size - 1 - length;
    Message message = input_message(input, start, length);
    *footer_length = message_number(message, POSTSCRIPT_FOOTER_LENGTH);
    footer->metadata_length = message_number(message, POSTSCRIPT_METADATA_LENGTH);
    if (input->failed || !*footer_length || *footer_length > start ||
        footer->metadata_length > start - *footer_length)
        return input_damaged(input, "it has no footer");
    footer->metadata_offset = start - *footer_length - footer->metadata_length;
    footer->writer_version = message_number(message, POSTSCRIPT_WRITER_VERSION);

    Entry version;
    message_find(message, POSTSCRIPT_VERSION, &version);
    if (version.has_body ? message_varint(&version.body) : version.number)
        return refuse(input, "is of an ORC version after 0.12", "Write it as version 0.12.");
    uint64_t compression = message_number(message, POSTSCRIPT_COMPRESSION);
    uint64_t chunk_size = message_number(message, POSTSCRIPT_CHUNK_SIZE);
    if (compression == COMPRESSION_LZO)
        return refuse(input, "is compressed with LZO, which cannot be read",
                      "Write it with zlib, snappy, lz4 or zstd.");
    if (compression >= COMPRESSION_COUNT || (compression && chunk_size > LARGEST_CHUNK + 1))
        return input_damaged(input, "its compression is unknown");
    input->codec = footer->codec = codec_of(compression);
    input->chunk_size = footer->chunk_size = chunk_size ? chunk_size : DEFAULT_CHUNK;
    return true;
}

Footer *footer_read(Input *input, bool with_stripes)
{
    Footer *footer = input_array(input, 1, sizeof *footer);
    uint64_t length = 0;
    if (!footer || !read_postscript(input, footer, &length))
        return NULL;
    Message message =
        input_message(input, footer->metadata_offset + footer->metadata_length, length);
    if (message_count(message, FOOTER_ENCRYPTION))
        refuse(input, "has encrypted columns, which cannot be read",
               "Have a program that holds the keys write it without encryption.");
    TypeList list = { .input = input, .rest = message };
    footer->root = as_struct(input, read_type(&list, 0), "value");
    footer->type_count = list.taken;
    if (footer->root && list.taken != message_count(message, FOOTER_TYPE))
        input_damaged(input, "a type has no parent");
    if (!footer->root || input->failed)
        return NULL;
    return !with_stripes || read_stripes(input, footer, message) ? footer : NULL;
}
