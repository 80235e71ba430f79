/* xml_loader.c - XMLLoader('name'). The file is cut into the elements of that name, and the
 * stretches between them, which are skipped. It need not be well formed outside those elements. */
#include "piggybank.h"

void xml_loader_open(TrCall *call)
{
    if (open_state(call, 1, 1, 1) &&
        (!call->options[0][0] || strpbrk(call->options[0], "<>/&\"' \t\r\n")))
        tr_fail(call, "\"%s\" is not the name of an element", call->options[0]);
}

static bool starts_with(const char *at, const char *end, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(end - at) >= length && memcmp(at, text, length) == 0;
}

static bool has_name(const char *at, const char *end, const char *name)
{
    size_t length = strlen(name);
    return starts_with(at, end, name) &&
           (at + length == end || (unsigned char)at[length] <= ' ' || strchr("/>", at[length]));
}

/* Just past the markup that starts at the `<`, or NULL if its end is not in sight. Quotes count
 * only in the tags of the wanted element. */
static const char *markup_end(const char *at, const char *end, const char *name)
{
    static const char *const brackets[][2] = { { "<!--", "-->" },
                                               { "<![CDATA[", "]]>" },
                                               { "<?", "?>" } };
    for (size_t i = 0; end - at > 1 && (at[1] == '!' || at[1] == '?') && i < 3; i++) {
        const char *closer = brackets[i][1];
        if (starts_with(at, end, brackets[i][0])) {
            const char *found = memmem(at + 2, (size_t)(end - at - 2), closer, strlen(closer));
            return found ? found + strlen(closer) : NULL;
        }
    }
    bool wanted = has_name(at + 1, end, name);
    for (at++; at && at < end; at = at ? at + 1 : NULL) {
        if (*at == '>' || *at == '<')
            return at + (*at == '>');
        if (wanted && (*at == '"' || *at == '\''))
            at = memchr(at + 1, *at, (size_t)(end - at - 1));
    }
    return NULL;
}

size_t xml_measure(TrCall *call, const char *bytes, size_t length)
{
    const char *name = call->options[0];
    const char *end = bytes + length;
    size_t depth = 0;
    for (const char *at = bytes, *tag; (tag = memchr(at, '<', (size_t)(end - at)));) {
        bool opens = has_name(tag + 1, end, name);
        if (depth == 0 && opens && tag > bytes)
            return (size_t)(tag - bytes);
        at = markup_end(tag, end, name);
        if (!at)
            return depth == 0 ? (size_t)(tag - bytes) : 0;
        bool closes = depth > 0 && tag[1] == '/' && has_name(tag + 2, end, name);
        depth += opens && at[-2] != '/';
        depth -= closes;
        if (depth == 0 && (opens || closes))
            return (size_t)(at - bytes);
    }
    return depth == 0 ? length : 0;
}

TrValue xml_read(TrCall *call, TrValue record, const TrInput *input)
{
    const char *name = call->options[0];
    const char *end = record.as.text + record.length;
    if (record.as.text[0] != '<' || !has_name(record.as.text + 1, end, name))
        return tr_null();
    if (xml_measure(call, record.as.text, record.length) == 0)
        return tr_fail(call, "\"%s\" ends inside an element <%s>", input->path, name);
    char *joined = tr_alloc(call, record.length);
    if (!joined)
        return tr_null();
    char *out = joined;
    for (const char *at = record.as.text; at < end; at++) {
        *out = *at;
        out += *at != '\n' && *at != '\r';
    }
    TrValue element = bytes_between(joined, out);
    return tr_tuple(call, &element, 1);
}
