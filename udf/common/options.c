#include "common/options.h"

#include <errno.h>
#include <inttypes.h>
#include <strings.h>

/* The place of a word in a list, or SIZE_MAX. */
static size_t find_word(const char *list, const char *word, size_t length)
{
    for (size_t index = 0; *list; index++) {
        size_t listed = strcspn(list, " ");
        if (listed == length && strncasecmp(list, word, length) == 0)
            return index;
        list += listed + strspn(list + listed, " ");
    }
    return SIZE_MAX;
}

static const char *with_commas(TrCall *call, const char *list)
{
    char *text = tr_alloc(call, 2 * strlen(list) + 1);
    if (!text)
        return list;
    char *end = text;
    for (; *list; list++) {
        if (*list == ' ')
            *end++ = ',';
        *end++ = *list;
    }
    *end = '\0';
    return text;
}

static const char *find_value(const TrCall *call, size_t count, const char *name, size_t length)
{
    for (size_t i = 0; i < count; i++) {
        const char *option = call->options[i];
        if (strncasecmp(option, name, length) == 0 && option[length] == '=')
            return option + length + 1;
    }
    return NULL;
}

bool options_check(TrCall *call, const char *names)
{
    for (size_t i = 0; i < call->option_count; i++) {
        const char *option = call->options[i];
        size_t length = strcspn(option, "=");
        if (!*names)
            tr_fail(call, "it takes no options here, but was given '%s'", option);
        else if (!option[length])
            tr_fail(call, "write an option as 'name=value', not '%s'; the names are %s", option,
                    with_commas(call, names));
        else if (find_word(names, option, length) == SIZE_MAX)
            tr_fail(call, "it has no option \"%.*s\"; it has %s", (int)length, option,
                    with_commas(call, names));
        else if (find_value(call, i, option, length))
            tr_fail(call, "the option \"%.*s\" is given twice", (int)length, option);
        else
            continue;
        return false;
    }
    return true;
}

const char *option_text(const TrCall *call, const char *name)
{
    return find_value(call, call->option_count, name, strlen(name));
}

bool option_choice(TrCall *call, const char *name, const char *choices, size_t *value)
{
    const char *text = option_text(call, name);
    size_t index = text ? find_word(choices, text, strlen(text)) : SIZE_MAX;
    if (index != SIZE_MAX)
        *value = index;
    else if (text)
        tr_fail(call, "the option \"%s\" must be one of %s, not \"%s\"", name,
                with_commas(call, choices), text);
    return !text || index != SIZE_MAX;
}

bool option_boolean(TrCall *call, const char *name, bool *value)
{
    size_t index = !*value;
    bool good = option_choice(call, name, "true false", &index);
    *value = index == 0;
    return good;
}

bool option_number(TrCall *call, const char *name, int64_t least, int64_t most, int64_t *value)
{
    const char *text = option_text(call, name);
    if (!text)
        return true;
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (errno || end == text || *end || number < least || number > most) {
        tr_fail(call,
                "the option \"%s\" must be a whole number from %" PRId64 " to %" PRId64
                ", not \"%s\"",
                name, least, most, text);
        return false;
    }
    *value = number;
    return true;
}
