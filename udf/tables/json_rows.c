#include "json_rows.h"

#include "common/csv.h"

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && is_space(*at))
        at++;
    return at;
}

JsonRows json_rows(JsonParser *parser, const char *text, size_t length, bool starts_file)
{
    bool continues = !starts_file && length > 0 && *text == ',';
    return (JsonRows){ parser, text, text, text + length, continues, continues, JSON_PARSED };
}

bool json_rows_next(JsonRows *rows)
{
    const char *at = rows->next;
    while ((at = skip_spaces(at, rows->end)) < rows->end && *at == (rows->in_array ? ']' : '[')) {
        rows->in_array = !rows->in_array;
        rows->after_item = false;
        at++;
    }
    if (at == rows->end)
        return false;
    rows->at = at;
    if (rows->after_item) {
        if (*at != ',') {
            rows->status = JSON_MALFORMED;
            return false;
        }
        at = skip_spaces(at + 1, rows->end);
        rows->at = at < rows->end ? at : rows->at;
    }
    rows->status = json_parse(rows->parser, at, (size_t)(rows->end - at));
    rows->next = rows->parser->rest;
    rows->after_item = rows->in_array;
    return rows->status == JSON_PARSED;
}

/* Only at the top can a line end lie between "}" and "{", so lines need no scan from the start. */
static size_t cut_between_objects(const char *text, size_t length)
{
    for (size_t at = length; at-- > 1;) {
        if (text[at] != '{' || text[at - 1] != '\n')
            continue;
        size_t before = at - 1;
        while (before > 0 && is_space(text[before]))
            before--;
        if (text[before] == '}')
            return at;
    }
    return 0;
}

static const char *string_end(const char *at, const char *end)
{
    while ((at = csv_find(at, end, '"', '\\', '\\')) + 1 < end && *at == '\\')
        at += 2;
    return at < end && *at == '"' ? at : end - 1;
}

const char *json_rows_hint(const JsonRows *rows)
{
    const char *end = rows->end;
    char last = ',';
    for (const char *at = rows->at; at < end; at++) {
        if (*at == '/' || *at == '#')
            return "JSON has no comments. Remove them.";
        if (*at == '`')
            return "Remove the lines of back quotes, which are Markdown's.";
        if (*at == '\'')
            return "JSON's strings and keys take double quotes.";
        if (last == ',' && (*at == '}' || *at == ']'))
            return "JSON allows no comma before a closing bracket or brace. Remove it.";
        if (last == '}' && *at == '{')
            break;
        if (*at == '"')
            at = string_end(at + 1, end);
        last = (char)((unsigned char)*at > ' ' ? *at : last);
    }
    return NULL;
}

size_t json_whole_rows(const char *text, size_t length)
{
    static const bool matters[256] = { ['"'] = true, ['['] = true, [']'] = true, ['{'] = true,
                                       ['}'] = true, [','] = true, ['\n'] = true };
    const char *end = text + length;
    const char *first = skip_spaces(text, end);
    size_t cut = first < end && *first == '{' ? cut_between_objects(text, length) : 0;
    if (cut > 0 || first == end)
        return cut;
    bool in_array = *text == ',';
    size_t depth = in_array;
    for (const char *at = text; at < end; at++) {
        if (!matters[(unsigned char)*at])
            continue;
        if (*at == '"') {
            at = string_end(at + 1, end);
        } else if (*at == '[' || *at == '{') {
            in_array = depth++ > 0 ? in_array : *at == '[';
        } else if (*at == ',') {
            cut = depth == 1 && in_array ? (size_t)(at - text) : cut;
        } else {
            depth -= *at != '\n' && depth > 0;
            cut = depth == 0 ? (size_t)(at + 1 - text) : cut;
        }
    }
    return cut;
}
