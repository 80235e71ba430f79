#include "format/text/options.h"

#include <strings.h>

static bool is_word(const char *word, size_t length, const char *name)
{
    return strlen(name) == length && strncasecmp(word, name, length) == 0;
}

static bool apply_option(Delimited *format, const char *word, size_t length)
{
    if (is_word(word, length, "schema"))
        format->schema = true;
    else if (is_word(word, length, "noschema"))
        format->no_schema = true;
    else if (is_word(word, length, "tagFile") || is_word(word, length, "tagsource"))
        format->tag = TAG_FILE;
    else if (is_word(word, length, "partitions"))
        format->partitions = true;
    else if (is_word(word, length, "tagPath"))
        format->tag = format->tag == TAG_NONE ? TAG_PATH : format->tag;
    else
        return false;
    return true;
}

static void parse_options(TrCall *call, Delimited *format, const char *options)
{
    bool after_overwrite = false;
    while (*(options += strspn(options, " ="))) {
        size_t dashes = strspn(options, "-");
        const char *word = options + dashes;
        size_t length = strcspn(word, " =");
        bool is_overwrite = dashes && is_word(word, length, "overwrite");
        if (after_overwrite && !dashes) {
            format->overwrite = is_word(word, length, "true");
        } else if (dashes && !is_overwrite && !apply_option(format, word, length)) {
            tr_fail(call, "it has no option \"-%.*s\"", (int)length, word);
            tr_hint(
                call,
                "It has -schema, -noschema, -tagFile, -tagPath, -partitions and -overwrite true.");
        }
        after_overwrite = is_overwrite;
        options = word + length;
    }
}

static Delimited *open_format(TrCall *call, Delimited initial, size_t most_options)
{
    if (call->option_count > most_options) {
        tr_fail(call, "too many arguments: it takes %s", most_options ? "two at most" : "none");
        return NULL;
    }
    Delimited *format = tr_alloc(call, sizeof *format);
    if (format)
        *format = initial;
    call->state = format;
    return format;
}

void pig_storage_open(TrCall *call)
{
    Delimited *format = open_format(call, (Delimited){ .delimiter = '\t', .splits = true }, 2);
    if (format && call->data)
        parse_options(call, format, call->data);
    if (format && call->option_count > 0)
        format->delimiter = tr_delimiter(call, call->options[0]);
    if (format && call->option_count > 1)
        parse_options(call, format, call->options[1]);
}

void text_loader_open(TrCall *call)
{
    open_format(call, (Delimited){ .delimiter = '\n', .empty = TR_BYTEARRAY }, 0);
}
