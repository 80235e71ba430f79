/* json_value.c - JSON_VALUE. A path is `$` and then steps: .key, ."key", ['key'] or [index]. */
#include "common/json.h"
#include "everyday.h"

void json_value_open(TrCall *call)
{
    JsonParser *parser = call->state = tr_alloc(call, sizeof *parser);
    if (parser)
        *parser = (JsonParser){ 0 };
}

void json_value_close(TrCall *call)
{
    json_parser_free(call->state);
}

/* A string's content, or any other value as it is spelled. It is lent until the next call. */
static TrValue token_text(JsonParser *parser, const JsonToken *token)
{
    size_t length = token->length;
    TrValue text = { .type = TR_CHARARRAY, .as.text = token->text };
    if (token->kind == JSON_KIND_ESCAPED)
        text.as.text = json_unescape(parser, token, &length);
    text.length = (uint32_t)length;
    return text;
}

/* These two take and give NULL for a value that is not there. Of repeated keys the last counts. */
static const JsonToken *member(JsonParser *parser, const JsonToken *object, const char *key,
                               size_t length)
{
    if (!object || object->kind != JSON_KIND_OBJECT)
        return NULL;
    const JsonToken *found = NULL;
    for (const JsonToken *at = object + 1; at < json_after(object); at = json_after(at + 1)) {
        TrValue name = token_text(parser, at);
        if (name.length == length && memcmp(name.as.text, key, length) == 0)
            found = at + 1;
    }
    return found;
}

static const JsonToken *item(const JsonToken *array, unsigned long index)
{
    if (!array || array->kind != JSON_KIND_ARRAY || index >= array->count)
        return NULL;
    const JsonToken *at = array + 1;
    while (index-- > 0)
        at = json_after(at);
    return at;
}

/* Moves `*value` by the step that `path` starts with. Returns the rest, or NULL if it is no step.
 */
static const char *take_step(JsonParser *parser, const JsonToken **value, const char *path)
{
    char opening = *path++;
    if (opening != '.' && opening != '[')
        return NULL;
    const char *end;
    if (*path == '"' || *path == '\'') {
        if (!(end = strchr(path + 1, *path)))
            return NULL;
        *value = member(parser, *value, path + 1, (size_t)(end++ - path) - 1);
    } else if (opening == '.') {
        end = path + strcspn(path, ".[*");
        *value = member(parser, *value, path, (size_t)(end - path));
    } else {
        end = path + strspn(path, "0123456789");
        *value = item(*value, strtoul(path, NULL, 10));
    }
    if (end == path || (opening == '[' && *end != ']'))
        return NULL;
    return end + (opening == '[');
}

TrValue json_value(TrCall *call, const TrValue *args)
{
    JsonParser *parser = call->state;
    JsonStatus status = json_parse(parser, args[0].as.text, args[0].length);
    if (status == JSON_NO_MEMORY)
        return tr_fail(call, "out of memory");
    bool is_json = status == JSON_PARSED && parser->rest == args[0].as.text + args[0].length;
    const JsonToken *value = is_json ? parser->tokens : NULL;

    const char *whole = tr_c_string(call, args[1]);
    const char *path = *whole == '$' ? whole + 1 : NULL;
    while (path && *path)
        path = take_step(parser, &value, path);
    if (!path) {
        tr_fail(call, "\"%s\" is not a path", whole);
        return tr_hint(call, "Write one such as '$.items[0].price' or '$[\"unit price\"]'.");
    }
    if (!is_json)
        return tr_warn(call, "text that is not JSON gave null", args[0]);
    if (!value || value->kind == JSON_KIND_NULL)
        return tr_null();
    TrValue text = token_text(parser, value);
    return value->kind == JSON_KIND_ESCAPED ? tr_text(call, text.as.text, text.length) : text;
}
