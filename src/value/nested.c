/* nested.c - the text form has no quotes or escapes, so brackets in a member are ambiguous.
 * A text is first read strictly, with every bracket paired. If that fails it is read as Pig reads
 * it: a declared simple member runs to the delimiter that is due, whatever brackets it holds, as in
 * {(oh :( no)}, and text outside the brackets is passed over. */
#include "value/nested.h"

#include "value/bag.h"
#include "value/encode/hash.h"
#include "value/reader.h"

typedef struct NestedParser {
    Context *context;
    Reader in;
    bool lenient;
    bool skipped;
} NestedParser;

/* Moves to the next `wanted` or `other`, past blanks or, when lenient, anything. Returns which it
 * is after taking it, or NUL. */
static char take_next(NestedParser *parser, char wanted, char other)
{
    Reader *in = &parser->in;
    while (!reader_done(in)) {
        char c = *in->at++;
        if (c == wanted || c == other)
            return c;
        if (!ascii_is_blank(c) && !parser->lenient)
            break;
        parser->skipped |= !ascii_is_blank(c);
    }
    return '\0';
}

/* The comma or `close` that lies outside all brackets, or NULL. */
static const char *find_member_end(Reader in, char close)
{
    char due[DEEPEST_VALUE - 1];
    size_t depth = 0;
    for (; !reader_done(&in); in.at++) {
        char c = *in.at;
        if (depth == 0 && (c == ',' || c == close))
            return in.at;
        if (c == '(' || c == '{' || c == '[') {
            if (depth == sizeof due)
                return NULL;
            due[depth++] = (char)(c == '(' ? ')' : c == '{' ? '}' : ']');
        } else if ((c == ')' || c == '}' || c == ']') && (depth == 0 || due[--depth] != c)) {
            return NULL;
        }
    }
    return NULL;
}

/* Takes the member that stops at `end`, and the delimiter there. */
static Value take_member(NestedParser *parser, const char *end)
{
    const char *start = parser->in.at;
    parser->in.at = end + 1;
    return value_bytes(TR_BYTEARRAY, start, (size_t)(end - start));
}

static bool push_cell(Context *context, Value **cells, size_t *count, Value cell)
{
    *cells = arena_grow(&context->arena, *cells, *count, sizeof cell);
    if (!*cells)
        return error_no_memory(&context->error);
    (*cells)[(*count)++] = cell;
    return true;
}

/* ---- Each of these starts after the opening bracket. ---- */

static Value parse_open_tuple(NestedParser *parser)
{
    Value *cells = NULL;
    size_t count = 0;
    const char *end;
    do {
        end = find_member_end(parser->in, ')');
        if (!end || !push_cell(parser->context, &cells, &count, take_member(parser, end)))
            return tr_null();
    } while (*end == ',');
    return value_tuple(cells, count);
}

/* Whether a simple member holds a comma. In a tuple of the wrong width, that is the mark of two
 * lone brackets that only seemed to be a pair, as in {(sad :(,1),(glad :),2)}. */
static bool hides_comma(const Value *cells, size_t count, const Field *shape)
{
    for (size_t i = 0; i < count; i++) {
        if (!type_is_complex(shape->fields[i].type) &&
            memchr(cells[i].as.text, ',', cells[i].length))
            return true;
    }
    return false;
}

static Value parse_tuple(NestedParser *parser, const Field *shape)
{
    if (!shape->fields)
        return parse_open_tuple(parser);
    Value *cells = context_cells(parser->context, shape->count);
    if (!cells)
        return tr_null();
    size_t count = 0;
    bool declared;
    const char *end;
    do {
        declared = count < shape->count;
        if (parser->lenient && declared && !type_is_complex(shape->fields[count].type))
            end = memchr(parser->in.at, count + 1 < shape->count ? ',' : ')',
                         reader_left(&parser->in));
        else
            end = find_member_end(parser->in, ')');
        if (!end)
            return tr_null();
        Value member = take_member(parser, end);
        if (declared)
            cells[count++] = member;
    } while (*end == ',');
    if ((!declared || count < shape->count) && hides_comma(cells, count, shape))
        return tr_null();
    while (count < shape->count)
        cells[count++] = tr_null();
    return value_tuple(cells, count);
}

static Value parse_bag(NestedParser *parser, const Field *shape)
{
    Context *context = parser->context;
    BagBuilder builder = bag_begin(context);
    char next = take_next(parser, '(', '}');
    while (next == '(') {
        ArenaMark mark = arena_mark(&context->arena);
        bool is_detached = builder.large != NULL;
        Value tuple = parse_tuple(parser, shape);
        if (tuple.type == TR_NULL || !bag_add_tuple(&builder, tuple))
            return tr_null();
        if (is_detached)
            arena_rewind(&context->arena, mark);
        next = take_next(parser, ',', '}');
        if (next == ',')
            next = take_next(parser, '(', '}');
    }
    return next == '}' ? bag_end(&builder) : tr_null();
}

static Value parse_map(NestedParser *parser)
{
    Context *context = parser->context;
    Value *cells = NULL;
    size_t count = 0;
    if (reader_take(&parser->in, ']'))
        return value_map(context_cells(context, 0), 0);
    const char *end;
    do {
        end = memchr(parser->in.at, '#', reader_left(&parser->in));
        if (!end || end == parser->in.at)
            return tr_null();
        Value key = take_member(parser, end);
        key.type = TR_CHARARRAY;
        end = find_member_end(parser->in, ']');
        if (!end)
            return tr_null();
        Value value = take_member(parser, end);
        if (!push_cell(context, &cells, &count, key) ||
            !push_cell(context, &cells, &count, value.length ? value : tr_null()))
            return tr_null();
    } while (*end == ',');
    return map_without_repeats(context, cells, count / 2);
}

static Value parse_whole(NestedParser *parser, const Field *shape)
{
    char open = (char)(shape->type == TR_TUPLE ? '(' : shape->type == TR_BAG ? '{' : '[');
    if (!take_next(parser, open, open))
        return tr_null();
    Value value = shape->type == TR_TUPLE ? parse_tuple(parser, shape)
                  : shape->type == TR_BAG ? parse_bag(parser, shape)
                                          : parse_map(parser);
    reader_skip_blanks(&parser->in);
    parser->skipped |= !reader_done(&parser->in);
    return parser->skipped && !parser->lenient ? tr_null() : value;
}

Value nested_parse(Context *context, const char *text, size_t length, const Field *shape,
                   bool *skipped)
{
    ArenaMark mark = arena_mark(&context->arena);
    *skipped = false;
    for (int lenient = 0; lenient <= 1; lenient++) {
        NestedParser parser = { context, reader_of(text, length), .lenient = lenient };
        Value value = parse_whole(&parser, shape);
        if (context_failed(context))
            break;
        if (value.type != TR_NULL) {
            *skipped = parser.skipped;
            return value;
        }
        arena_rewind(&context->arena, mark);
    }
    return tr_null();
}

Value map_without_repeats(Context *context, Value *keys_and_values, size_t pairs)
{
    ArenaMark mark = arena_mark(&context->arena);
    size_t slot_count = 2 * pairs + 1;
    Value **slots = ARENA_ARRAY(&context->arena, Value *, slot_count);
    if (!slots) {
        error_no_memory(&context->error);
        return tr_null();
    }
    size_t kept = 0;
    for (size_t i = 0; i < pairs; i++) {
        Value key = keys_and_values[2 * i];
        size_t at = (uint32_t)hash_bytes(key.as.text, key.length) * slot_count >> 32;
        while (slots[at] &&
               bytes_compare(slots[at]->as.text, slots[at]->length, key.as.text, key.length) != 0)
            at = at + 1 < slot_count ? at + 1 : 0;
        if (!slots[at])
            slots[at] = &keys_and_values[2 * kept++];
        slots[at][0] = key;
        slots[at][1] = keys_and_values[2 * i + 1];
    }
    arena_rewind(&context->arena, mark);
    return value_map(keys_and_values, kept);
}
