/* json_schema.c - looks at the start of the input, and turns the shapes there into a schema.
 * A fault in the text ends the look at its file, and is left to the scan, which can name its line.
 */
#include "common/names.h"
#include "json_loader.h"
#include "plugin.h"

enum {
    SEEN_BOOLEAN = 1,
    SEEN_LONG = 2,
    SEEN_FRACTION = 4,
    SEEN_HUGE = 8, /* A whole number beyond a long. */
    SEEN_TEXT = 16,
    SEEN_ARRAY = 32,
    SEEN_OBJECT = 64,
    /* Objects with more keys than this are maps rather than records, and are read as text. */
    MOST_KEYS = 2000,
    DEEPEST_SHAPE = 32, /* What lies deeper is text too. */
};

typedef struct Survey {
    TrCall *call;
    JsonParser *parser;
    Shape *root;
    size_t seen; /* Bytes. */
    bool at_start;
    bool failed;
    char *note;
    size_t note_length;
    size_t note_capacity;
} Survey;

/* ---- Looking ---- */

static unsigned number_kind(const JsonToken *token)
{
    Number number;
    if (!number_scan(text_between(token->text, token->text + token->length), &number) ||
        number.point || number.has_exponent)
        return SEEN_FRACTION;
    return number_is_long(&number) ? SEEN_LONG : SEEN_HUGE;
}

static bool look_at(Survey *survey, Shape *shape, const JsonToken *token, size_t depth);

static bool look_at_object(Survey *survey, Shape *shape, const JsonToken *object, size_t depth)
{
    size_t likely = 0;
    for (const JsonToken *key = object + 1; key < json_after(object); key = json_after(key + 1)) {
        TrValue text = json_token_bytes(survey->parser, key);
        size_t index = shape_find(shape, text, likely);
        if (index == NO_PLACE && shape->count == MOST_KEYS) {
            shape->kinds |= SEEN_TEXT;
            return true;
        }
        if (index == NO_PLACE && !shape_add(survey->call, shape, text))
            return false;
        likely = index == NO_PLACE ? shape->count : index + 1;
        if (!look_at(survey, shape->members[likely - 1], key + 1, depth + 1))
            return false;
    }
    return true;
}

static bool look_at(Survey *survey, Shape *shape, const JsonToken *token, size_t depth)
{
    if (token->kind == JSON_KIND_NULL || (shape->kinds & SEEN_TEXT))
        return true;
    if (token->kind < JSON_KIND_ARRAY || depth > DEEPEST_SHAPE) {
        shape->kinds |= token->kind == JSON_KIND_BOOLEAN  ? SEEN_BOOLEAN
                        : token->kind == JSON_KIND_NUMBER ? number_kind(token)
                                                          : SEEN_TEXT;
        return true;
    }
    shape->kinds |= token->kind == JSON_KIND_OBJECT ? SEEN_OBJECT : SEEN_ARRAY;
    if (token->kind == JSON_KIND_OBJECT)
        return look_at_object(survey, shape, token, depth);
    if (!shape->items && !(shape->items = shape_new(survey->call, tr_null())))
        return false;
    for (const JsonToken *item = token + 1; item < json_after(token); item = json_after(item)) {
        if (!look_at(survey, shape->items, item, depth + 1))
            return false;
    }
    return true;
}

static bool look(void *self, TrValue record)
{
    Survey *survey = self;
    JsonRows rows = json_rows(survey->parser, record.as.text, record.length, survey->at_start);
    while (!survey->failed && json_rows_next(&rows))
        survey->failed = !look_at(survey, survey->root, survey->parser->tokens, 0);
    if (rows.status == JSON_NO_MEMORY)
        tr_fail(survey->call, "out of memory");
    survey->at_start = false;
    survey->seen += record.length;
    return !survey->failed && rows.status == JSON_PARSED && survey->seen < LOOK_SIZE;
}

/* ---- The schema ---- */

static bool add_to_note(Survey *survey, TrValue text)
{
    if (!table_reserve(survey->call, &survey->note, &survey->note_capacity,
                       survey->note_length + text.length + 1, 1))
        return false;
    for (size_t i = 0; i < text.length; i++)
        survey->note[survey->note_length++] = (char)(text.as.text[i] ? text.as.text[i] : '\xFF');
    return true;
}

static TrType type_of(const Shape *shape)
{
    unsigned kinds = shape->kinds;
    if (kinds == SEEN_OBJECT && shape->count > 0)
        return TR_TUPLE;
    if ((kinds & ~(unsigned)(SEEN_LONG | SEEN_HUGE)) == SEEN_FRACTION)
        return TR_DOUBLE;
    return kinds == SEEN_ARRAY     ? TR_BAG
           : kinds == SEEN_LONG    ? TR_LONG
           : kinds == SEEN_BOOLEAN ? TR_BOOLEAN
                                   : TR_CHARARRAY;
}

static bool describe_fields(Survey *survey, const Shape *shape, TrField *parent);

static bool describe(Survey *survey, const Shape *shape, TrField *field)
{
    field->type = type_of(shape);
    return field->type < TR_TUPLE ||
           describe_fields(survey, field->type == TR_BAG ? shape->items : shape, field);
}

/* The fields that values of this shape fill, as a tuple, as the items of a bag, or as rows. */
static bool describe_fields(Survey *survey, const Shape *shape, TrField *parent)
{
    TrCall *call = survey->call;
    bool has_keys = type_of(shape) == TR_TUPLE;
    parent->count = has_keys ? shape->count : 1;
    TrField *fields = table_allocate(call, parent->count, sizeof *fields);
    if (!(parent->fields = fields))
        return false;
    if (!has_keys) {
        fields->name = "value";
        return add_to_note(survey, tr_string(call, "=")) && describe(survey, shape, fields);
    }
    for (size_t i = 0; i < shape->count; i++) {
        const Shape *member = shape->members[i];
        if (!(fields[i].name = name_clean(call, member->key, member->key_length, i)) ||
            !add_to_note(survey, tr_printf(call, "%zu:", member->key_length)) ||
            !add_to_note(survey, shape_key(member)) || !describe(survey, member, &fields[i]))
            return false;
    }
    return names_make_unique(call, fields, shape->count);
}

static const TrField *conclude(Survey *survey, TrListing *listing)
{
    TrField *schema = table_allocate(survey->call, 0, sizeof *schema);
    if (!schema || !describe_fields(survey, survey->root, schema))
        return NULL;
    schema->type = TR_TUPLE;
    listing->note =
        tr_c_string(survey->call, text_between(survey->note, survey->note + survey->note_length));
    return schema;
}

const TrField *json_load_schema(TrCall *call, TrListing *listing)
{
    JsonLoader *loader = call->state;
    if (loader->declared)
        return loader->declared;
    Survey survey = { call, &loader->parser, .root = shape_new(call, tr_null()) };
    survey.failed = !survey.root;
    listing->every_partition = true;
    const TrInputFile *file;
    for (size_t i = 0; !survey.failed && survey.seen < LOOK_SIZE && (file = tr_file_at(listing, i));
         i++) {
        survey.at_start = true;
        if (!tr_visit_records(call, file, look, &survey))
            survey.failed = true;
    }
    const TrField *schema = survey.failed || !survey.seen ? NULL : conclude(&survey, listing);
    shape_free(survey.root);
    free(survey.note);
    return schema;
}
