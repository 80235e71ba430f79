#include "piggybank.h"

#include <strings.h>

void *open_state(TrCall *call, size_t size, size_t least, size_t most)
{
    size_t count = call->option_count;
    if (count < least || count > most) {
        size_t bound = count < least ? least : most;
        const char *side = least == most ? "" : count < least ? "at least " : "at most ";
        tr_fail(call, "it takes %s%zu argument%s, not %zu", side, bound, bound == 1 ? "" : "s",
                count);
        return NULL;
    }
    void *state = tr_alloc(call, size);
    call->state = state ? memset(state, 0, size) : NULL;
    return call->state;
}

size_t choose_word(TrCall *call, size_t option, const char *words)
{
    if (option >= call->option_count)
        return 0;
    const char *given = call->options[option];
    size_t place = 0;
    for (const char *word = words; *word; word += strspn(word, " "), place++) {
        size_t length = strcspn(word, " ");
        if (strlen(given) == length && strncasecmp(given, word, length) == 0)
            return place;
        word += length;
    }
    tr_fail(call, "argument %zu is \"%s\", but must be one of: %s", option + 1, given, words);
    return 0;
}

TrValue field_names(TrCall *call, const TrField *schema)
{
    TrValue *names = tr_alloc(call, schema->count * sizeof *names);
    for (size_t i = 0; names && i < schema->count; i++) {
        const char *name = schema->fields[i].name;
        names[i] = name ? bytes_between(name, name + strlen(name)) : tr_null();
    }
    return tuple_of(names, names ? schema->count : 0);
}

size_t count_items(const char *list)
{
    size_t count = 1;
    for (; *list; list++)
        count += *list == ',';
    return count;
}

bool take_number(const char **at, size_t *number)
{
    *at += strspn(*at, " \t\r\n");
    size_t digits = strspn(*at, "0123456789");
    if (digits == 0 || digits > 9)
        return false;
    *number = strtoul(*at, NULL, 10);
    *at += digits + strspn(*at + digits, " \t\r\n");
    return true;
}
