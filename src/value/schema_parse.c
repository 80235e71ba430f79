/* schema_parse.c - schemas that arrive as text at run time, by recursive descent:
 *
 *     fields = [field {"," field}]
 *     field  = name [":" type] | name inside | type
 *     type   = simple type | ("tuple" | "bag" | "map") [inside] | inside
 *     inside = "(" fields ")" | "{" fields "}" | "[" [field] "]"
 */
#include "base/guarded.h"
#include "base/letters.h"
#include "value/reader.h"
#include "value/schema.h"

typedef struct SchemaParser {
    Reader whole;
    Reader in;
    GuardedArena *arena;
    Error *err;
    size_t depth;
    Field *result;
} SchemaParser;

enum {
    LONGEST_QUOTE = 200 /* Bytes of the text that a message shows. */
};

static int quoted_length(Reader text)
{
    return (int)size_min(reader_left(&text), LONGEST_QUOTE);
}

static bool expected(SchemaParser *parser, const char *what)
{
    Reader whole = parser->whole;
    Reader rest = parser->in;
    if (reader_done(&rest))
        return error_script(parser->err, NOWHERE, "the schema \"%.*s\" ends where %s should be",
                            quoted_length(whole), whole.at, what);
    return error_script(parser->err, NOWHERE, "the schema \"%.*s\" has \"%.*s\" where %s should be",
                        quoted_length(whole), whole.at, quoted_length(rest), rest.at, what);
}

static char peek(SchemaParser *parser)
{
    reader_skip_blanks(&parser->in);
    return reader_peek(&parser->in);
}

static bool take(SchemaParser *parser, char c)
{
    return peek(parser) == c && reader_take(&parser->in, c);
}

/* Empty when no word is next. */
static Reader take_word(SchemaParser *parser)
{
    Reader *in = &parser->in;
    reader_skip_blanks(in);
    const char *start = in->at;
    for (;;) {
        bool needs_letter = in->at == start && reader_peek(in) != '_';
        size_t length =
            (needs_letter ? letter_length : name_character_length)(in->at, reader_left(in));
        if (length > 0)
            in->at += length;
        else if (in->at == start || !reader_take_word(in, "::"))
            return (Reader){ start, in->at };
    }
}

static Type type_spelled(Reader word)
{
    for (Type type = TR_BOOLEAN; type <= TR_BAG; type++) {
        if (reader_spells(word, type_name(type)))
            return type;
    }
    return TR_NULL;
}

static Type type_opened_by(char bracket)
{
    return bracket == '(' ? TR_TUPLE : bracket == '{' ? TR_BAG : bracket == '[' ? TR_MAP : TR_NULL;
}

static bool parse_field(SchemaParser *parser, Field *field);

static bool parse_fields(SchemaParser *parser, Field *parent)
{
    Field *fields = NULL;
    size_t count = 0;
    do {
        Field field = { 0 };
        if (!parse_field(parser, &field))
            return false;
        GUARDED_PUSH(parser->arena, fields, count, field);
    } while (parent->type != TR_MAP && take(parser, ','));
    parent->fields = fields;
    parent->count = count;
    return true;
}

static bool holds_one_tuple(const Field *field)
{
    return field->count == 1 && field->fields[0].type == TR_TUPLE;
}

/* From the opening bracket on. A bag's fields are left as they were written. */
static bool parse_inside(SchemaParser *parser, Field *field)
{
    static const struct {
        char close;
        const char *wanted;
    } ends[TYPE_COUNT] = {
        [TR_TUPLE] = { ')', "\",\" or \")\"" },
        [TR_BAG] = { '}', "\",\" or \"}\"" },
        [TR_MAP] = { ']', "\"]\"" },
    };
    parser->in.at++;
    if (take(parser, ends[field->type].close))
        return true;
    if (++parser->depth > DEEPEST_VALUE)
        return error_script(parser->err, NOWHERE, "a schema is nested more than %d levels deep",
                            DEEPEST_VALUE);
    if (!parse_fields(parser, field))
        return false;
    parser->depth--;
    return take(parser, ends[field->type].close) || expected(parser, ends[field->type].wanted);
}

static bool parse_type(SchemaParser *parser, Field *field)
{
    Reader word = take_word(parser);
    Type opened = type_opened_by(peek(parser));
    field->type = reader_done(&word) ? opened : type_spelled(word);
    if (field->type == TR_NULL) {
        parser->in.at = word.at;
        return expected(parser, "a type");
    }
    if (field->type != opened)
        return true;
    if (!parse_inside(parser, field))
        return false;
    if (field->type == TR_BAG && holds_one_tuple(field)) {
        Field tuple = field->fields[0];
        field->tuple_name = tuple.name;
        field->fields = tuple.fields;
        field->count = tuple.count;
    }
    return true;
}

static bool parse_field(SchemaParser *parser, Field *field)
{
    Reader word = take_word(parser);
    bool opens = type_opened_by(peek(parser)) != TR_NULL;
    if (reader_done(&word))
        return opens ? parse_type(parser, field) : expected(parser, "a field");
    bool has_colon = take(parser, ':');
    if (!has_colon && type_spelled(word) != TR_NULL) {
        parser->in.at = word.at;
        return parse_type(parser, field);
    }
    field->name = guarded_text(parser->arena, word.at, reader_left(&word));
    field->type = TR_BYTEARRAY;
    return !(has_colon || opens) || parse_type(parser, field);
}

static bool at_end(SchemaParser *parser)
{
    reader_skip_blanks(&parser->in);
    return reader_done(&parser->in);
}

/* Whether brackets enclose the whole list, which is then put in `schema`. */
static bool parse_enclosed(SchemaParser *parser, Field *schema)
{
    Field inside = field_of(type_opened_by(peek(parser)));
    if (inside.type != TR_TUPLE && inside.type != TR_BAG)
        return false;
    if (!parse_inside(parser, &inside) || !at_end(parser))
        return false;
    if (inside.type == TR_BAG && (!inside.fields || holds_one_tuple(&inside)))
        return false;
    schema->fields = inside.fields;
    schema->count = inside.count;
    return true;
}

static bool parse_whole_schema(void *argument)
{
    SchemaParser *parser = argument;
    Field *schema = parser->result;
    *schema = field_of(TR_TUPLE);
    if (at_end(parser)) {
        schema->fields = GUARDED_NEW(parser->arena, Field);
        return true;
    }
    if (parse_enclosed(parser, schema))
        return true;
    parser->in = parser->whole;
    return !error_failed(parser->err) && parse_fields(parser, schema) &&
           (at_end(parser) || expected(parser, "\",\""));
}

static bool parse_whole_field(void *argument)
{
    SchemaParser *parser = argument;
    *parser->result = field_of(TR_NULL);
    return parse_field(parser, parser->result) && (at_end(parser) || expected(parser, "the end"));
}

static bool parse_guarded(bool (*parse)(void *), Reader text, Arena *arena, Field *result,
                          Error *err)
{
    GuardedArena guarded = { .plain = arena };
    SchemaParser parser = {
        .whole = text, .in = text, .arena = &guarded, .err = err, .result = result
    };
    return guarded_run(&guarded, parse, &parser, err);
}

bool schema_parse_bytes(const char *text, size_t length, Arena *arena, Field *schema, Error *err)
{
    return parse_guarded(parse_whole_schema, reader_of(text, length), arena, schema, err);
}

bool schema_parse(const char *text, Arena *arena, Field *schema, Error *err)
{
    return schema_parse_bytes(text, strlen(text), arena, schema, err);
}

bool field_parse(const char *text, Arena *arena, Field *field, Error *err)
{
    return parse_guarded(parse_whole_field, reader_of(text, strlen(text)), arena, field, err);
}
