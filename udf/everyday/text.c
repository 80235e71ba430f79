/* text.c - hashes of a text, and the parts of a URL. */
#include "everyday.h"

#include <md5.h>
#include <sha2.h>

TrValue md5(TrCall *call, const TrValue *args)
{
    char hex[MD5_DIGEST_STRING_LENGTH];
    return tr_string(call, MD5Data((const uint8_t *)args[0].as.text, args[0].length, hex));
}

TrValue sha256(TrCall *call, const TrValue *args)
{
    char hex[SHA256_DIGEST_STRING_LENGTH];
    return tr_string(call, SHA256Data((const uint8_t *)args[0].as.text, args[0].length, hex));
}

/* Where the first of `marks` stands from `at` on, or the text's length. */
static size_t find_mark(TrValue text, size_t at, const char *marks)
{
    while (at < text.length && !(text.as.text[at] && strchr(marks, text.as.text[at])))
        at++;
    return at;
}

/* An empty part counts as absent. */
static TrValue part_between(TrValue url, size_t from, size_t to)
{
    return from < to ? tr_slice(url, from, to) : tr_null();
}

/*     scheme :// [user @] host [: port] [path] [? query] [# fragment]     (RFC 3986) */
TrValue url_part(TrCall *call, const TrValue *args)
{
    TrValue url = args[0];
    const char *text = url.as.text;
    size_t scheme_end = find_mark(url, 0, ":/?#");
    bool is_url = scheme_end + 3 <= url.length && memcmp(text + scheme_end, "://", 3) == 0;
    size_t host = is_url ? scheme_end + 3 : url.length;
    size_t path = find_mark(url, host, "/?#");
    for (size_t at; (at = find_mark(url, host, "@/?#")) < path;)
        host = at + 1;
    size_t address_end = host < path && text[host] == '[' ? find_mark(url, host, "]/?#") : host;
    size_t host_end = find_mark(url, address_end, ":/?#");
    size_t path_end = find_mark(url, path, "?#");
    size_t query_end = find_mark(url, path_end, "#");
    const struct {
        const char *name;
        size_t from;
        size_t to;
    } parts[] = {
        { "scheme", 0, is_url ? scheme_end : 0 }, { "host", host, host_end },
        { "port", host_end + 1, path },           { "path", path, path_end },
        { "query", path_end + 1, query_end },     { "fragment", query_end + 1, url.length },
    };
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (text_is(args[1], parts[i].name))
            return part_between(url, parts[i].from, parts[i].to);
    }
    tr_fail(call, "a URL has no part \"%s\"", tr_c_string(call, args[1]));
    return tr_hint(call, "The parts are scheme, host, port, path, query and fragment.");
}
