/* xml_loader.c - XMLLoader('name'). The file is cut into the elements of that name, and the
 * stretches between them, which are skipped. It need not be well formed outside those elements. */
#include "piggybank.h"

#define CDATA "<![CDATA["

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
                                               { CDATA, "]]>" },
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

static bool is_blank(char byte)
{
    return (unsigned char)byte <= ' ';
}

/* Whether the line breaks from `at` to `after` are all that parts two words or attributes. Those
 * between two tags, and just inside an element or a bracket, part nothing. */
static bool parts_words(const char *tag, const char *tag_end, const char *at, const char *after,
                        const char *end)
{
    if (after == end || is_blank(at[-1]) || is_blank(*after))
        return false;
    if (at < tag_end) {
        bool starts_cdata = starts_with(tag, at, CDATA) && at == tag + strlen(CDATA);
        bool ends_cdata = starts_with(tag, at, CDATA) && after + strlen("]]>") == tag_end;
        bool ends_tag = after + 1 + (*after == '/') == tag_end;
        return !starts_cdata && !ends_cdata && !ends_tag;
    }
    if (at == tag_end)
        return *after != '<' && (tag[1] == '/' || tag[1] == '!' || at[-2] == '/');
    return !starts_with(after, end, "</");
}

/* Copies an element without its line breaks, and returns the end of the copy. */
static char *join_lines(char *out, const char *at, const char *end, const char *name)
{
    const char *tag = at; /* The latest markup. */
    const char *tag_end = at;
    while (at < end) {
        if (*at == '<' && at >= tag_end) {
            tag = at;
            tag_end = markup_end(at, end, name);
            tag_end = tag_end ? tag_end : end;
        }
        const char *after = at;
        while (after < end && (*after == '\n' || *after == '\r'))
            after++;
        if (after == at)
            *out++ = *after++;
        else if (parts_words(tag, tag_end, at, after, end))
            *out++ = ' ';
        at = after;
    }
    return out;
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
    TrValue element = bytes_between(joined, join_lines(joined, record.as.text, end, name));
    return tr_tuple(call, &element, 1);
}
