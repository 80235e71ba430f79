#include "function/signature.h"

typedef struct Piece {
    const char *text;
    size_t length;
} Piece;

static Piece trimmed(Piece piece)
{
    while (piece.length && piece.text[0] == ' ') {
        piece.text++;
        piece.length--;
    }
    while (piece.length && piece.text[piece.length - 1] == ' ')
        piece.length--;
    return piece;
}

static bool take_suffix(Piece *piece, const char *suffix)
{
    size_t length = strlen(suffix);
    if (piece->length < length || memcmp(piece->text + piece->length - length, suffix, length) != 0)
        return false;
    *piece = trimmed((Piece){ piece->text, piece->length - length });
    return true;
}

/* The length of the text before the first `mark` that stands outside all brackets. */
static size_t outer_span(Piece piece, char mark)
{
    int depth = 0;
    for (size_t i = 0; i < piece.length; i++) {
        char byte = piece.text[i];
        if (byte == mark && depth == 0)
            return i;
        depth += (strchr("([{", byte) != NULL) - (strchr(")]}", byte) != NULL);
    }
    return piece.length;
}

/* The type is always given a name before it is parsed, so that it cannot be taken for a name or its
 * brackets for those of a list. */
static bool parse_field(Piece piece, Arena *arena, Field *field, Error *err)
{
    const char *name = NULL;
    size_t colon = outer_span(piece, ':');
    if (colon < piece.length) {
        Piece word = trimmed((Piece){ piece.text, colon });
        name = arena_text(arena, word.text, word.length);
        piece = trimmed((Piece){ piece.text + colon + 1, piece.length - colon - 1 });
    }
    *field = (Field){ .name = name, .type = TYPE_ANY };
    if (bytes_compare(piece.text, piece.length, "any", 3) == 0)
        return true;
    Field list;
    if (!schema_parse(arena_printf(arena, "x:%.*s", (int)piece.length, piece.text), arena, &list,
                      err))
        return false;
    if (list.count != 1)
        return error_script(err, NOWHERE, "\"%.*s\" is not one type", (int)piece.length,
                            piece.text);
    *field = list.fields[0];
    field->name = name;
    return true;
}

bool signature_parse(const char *takes, Arena *arena, Signature *signature, Error *err)
{
    *signature = (Signature){ 0 };
    Field *params = NULL;
    Piece rest = trimmed((Piece){ takes, takes ? strlen(takes) : 0 });
    while (rest.length) {
        size_t comma = outer_span(rest, ',');
        Piece piece = trimmed((Piece){ rest.text, comma });
        size_t used = size_min(comma + 1, rest.length);
        rest = (Piece){ rest.text + used, rest.length - used };

        bool repeats = take_suffix(&piece, "...");
        bool optional = take_suffix(&piece, "?");
        if (signature->most == SIZE_MAX)
            return error_script(err, NOWHERE, "only the last parameter may repeat");
        if (!optional && signature->least < signature->count)
            return error_script(err, NOWHERE, "only the last parameters may be optional");
        Field param;
        if (!parse_field(piece, arena, &param, err))
            return false;
        ARENA_PUSH(arena, params, signature->count, param);
        signature->least += !optional;
        signature->most = repeats ? SIZE_MAX : signature->count;
    }
    signature->params = params;
    return true;
}

bool signature_parse_result(const char *returns, Arena *arena, Field *result, Error *err)
{
    *result = field_of(TYPE_ANY);
    if (returns && !parse_field(trimmed((Piece){ returns, strlen(returns) }), arena, result, err))
        return false;
    if (result->type == TYPE_ANY)
        result->type = TR_BYTEARRAY;
    return true;
}
