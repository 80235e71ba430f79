/* reports.c - what JsonLoader tells the user about how keys met fields. */
#include "keys.h"

enum {
    SHOWN_KEY = 60 /* Bytes. */
};

static const char *quoted(TrCall *call, TrValue key)
{
    size_t shown = key.length < SHOWN_KEY ? key.length : SHOWN_KEY;
    while (shown > 0 && shown < key.length && (key.as.text[shown] & 0xC0) == 0x80)
        shown--;
    return tr_c_string(call, tr_printf(call, "\"%.*s%s\"", (int)shown, key.as.text,
                                       shown < key.length ? "..." : ""));
}

/* Such as "director.id". */
static const char *path_of(TrCall *call, const JsonField *field)
{
    const char *outer = field->parent->parent ? path_of(call, field->parent) : "";
    if (!field->parent->index)
        return outer;
    return tr_c_string(call, tr_printf(call, "%s%s%s", outer, outer[0] ? "." : "",
                                       tr_c_string(call, field->name)));
}

void json_keys_refuse(TrCall *call, const TrInputFile *file, const JsonField *field, TrValue key)
{
    tr_fail(call,
            "an object in \"%s\" has the key %s, but the first %d objects tied the field \"%s\" to "
            "the key %s by position; give that key a field of its own name",
            file->name, quoted(call, key), SURVEYED_OBJECTS, path_of(call, field),
            quoted(call, field->key));
}

void json_keys_count_ties(TrCall *call, const JsonField *tuple, TrValue sample)
{
    for (size_t i = 0; i < tuple->count; i++) {
        const JsonField *member = &tuple->members[i];
        if (member->match == MATCH_TIE) {
            TrValue text =
                tr_printf(call, "the JSON key %s was tied to the field \"%s\" by position",
                          quoted(call, member->key), path_of(call, member));
            TrCause cause = { .text = tr_c_string(call, text),
                              .hint = "If that is not meant, name the field as its key is named.",
                              .harmless = true };
            tr_count(call, &cause, sample);
        }
        json_keys_count_ties(call, member, sample);
    }
}

static const char *keys_left_over(TrCall *call, const JsonField *tuple)
{
    const char *list = "";
    size_t at = 0;
    for (TrValue key; (key = json_keys_next_left_over(tuple, &at)).type != TR_NULL;) {
        const char *before = list[0] ? "," : "; the keys left over include";
        list = tr_c_string(call, tr_printf(call, "%s%s %s", list, before, quoted(call, key)));
    }
    return list;
}

void json_keys_count_unfilled(TrCall *call, const JsonField *tuple, TrValue sample)
{
    for (size_t i = 0; i < tuple->count; i++) {
        const JsonField *member = &tuple->members[i];
        if (tuple->used && !member->filled) {
            TrValue text = tr_printf(call, "a file had no JSON key for the field \"%s\"%s",
                                     path_of(call, member), keys_left_over(call, tuple));
            TrCause cause = { .text = tr_c_string(call, text),
                              .hint = "Name the field as its key is named, or leave it out." };
            tr_count(call, &cause, sample);
        }
        json_keys_count_unfilled(call, member, sample);
    }
}

void json_keys_count_rival(TrCall *call, const JsonField *field, TrValue key)
{
    TrValue text = tr_printf(
        call, "several keys of a JSON object were like the field \"%s\", and the last took it",
        path_of(call, field));
    TrCause cause = {
        .text = tr_c_string(call, text),
        .hint = "Name the field exactly as its key is named, or read the object as a map."
    };
    tr_count(call, &cause, key);
}
