#include "function/signature.h"

typedef struct TextSlice {
    const char *text;
    size_t length;
} TextSlice;

static TextSlice trimmed(TextSlice piece)
{
    while (piece.length && piece.text[0] == ' ') {
        piece.text++;
        piece.length--;
    }
    while (piece.length && piece.text[piece.length - 1] == ' ')
        piece.length--;
    return piece;
}

static bool take_suffix(TextSlice *piece, const char *suffix)
{
    size_t length = strlen(suffix);
    if (piece->length < length || memcmp(piece->text + piece->length - length, suffix, length) != 0)
        return false;
    *piece = trimmed((TextSlice){ piece->text, piece->length - length });
    return true;
}

/* The length of the text before the first `mark` that stands outside all brackets. */
static size_t outer_span(TextSlice piece, char mark)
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

static bool parse_field(TextSlice piece, GuardedArena *arena, Field *field, Error *err)
{
    TextSlice name = piece;
    if (take_suffix(&name, "any") && (name.length == 0 || take_suffix(&name, ":")) &&
        outer_span(name, ':') == name.length) {
        *field = field_of(TYPE_ANY);
        field->name = name.length ? guarded_text(arena, name.text, name.length) : NULL;
        return true;
    }
    const char *text = guarded_text(arena, piece.text, piece.length);
    if (!field_parse(text, arena->plain, field, err))
        return false;
    /* A script may leave a type out, but here a word that is no type is a slip. */
    return !field->name || strcmp(field->name, text) != 0 ||
           error_script(err, NOWHERE, "there is no type \"%s\"", text);
}

bool signature_parse(const char *takes, GuardedArena *arena, Signature *signature, Error *err)
{
    *signature = (Signature){ 0 };
    Field *params = NULL;
    TextSlice rest = trimmed((TextSlice){ takes, takes ? strlen(takes) : 0 });
    while (rest.length) {
        size_t comma = outer_span(rest, ',');
        TextSlice piece = trimmed((TextSlice){ rest.text, comma });
        size_t used = size_min(comma + 1, rest.length);
        rest = (TextSlice){ rest.text + used, rest.length - used };

        bool repeats = take_suffix(&piece, "...");
        bool optional = take_suffix(&piece, "?");
        if (signature->most == SIZE_MAX)
            return error_script(err, NOWHERE, "only the last parameter may repeat");
        if (!optional && signature->least < signature->count)
            return error_script(err, NOWHERE, "only the last parameters may be optional");
        Field param;
        if (!parse_field(piece, arena, &param, err))
            return false;
        GUARDED_PUSH(arena, params, signature->count, param);
        signature->least += !optional;
        signature->most = repeats ? SIZE_MAX : signature->count;
    }
    signature->params = params;
    return true;
}

bool signature_parse_result(const char *returns, GuardedArena *arena, Field *result, Error *err)
{
    *result = field_of(TYPE_ANY);
    if (returns &&
        !parse_field(trimmed((TextSlice){ returns, strlen(returns) }), arena, result, err))
        return false;
    if (result->type == TYPE_ANY)
        result->type = TR_BYTEARRAY;
    return true;
}
