/* referrers.c - what a referrer's URL tells: its host, the search engine and the words sought. */
#include "functions.h"

/* The schemes are those that java.net.URL knows. */
#define URL                                                                                        \
    "(?is)(?:https?|ftp|file|jar|mailto):"                                                         \
    "(?://(?:[^/?#]*@)?(\\[[^\\]/?#]*\\]|[^:/?#]*+)(?::\\d*+)?(?![^/?#])|(?!//))"                  \
    "([^?#]*+)(?:\\?([^#]*+))?.*"
#define SEARCH_HOST                                                                                \
    "google\\.co|search\\.yahoo|^(?:search|aolsearch|suche|busca|buscador|buscar|cerca|ricerca)"   \
    "\\.|"                                                                                         \
    "(?:^|\\.)(?:alltheweb|altavista|ask|cuil|excite|hotbot|libero|lycos|mamma|netscape|soso|"     \
    "terra|tiscali)\\.(?:com?\\.)?[a-z]++$"

enum {
    LONGEST_QUERY = 80
};

/* The groups of URL. */
enum {
    HOST = 1,
    PATH,
    QUERY,
};

typedef struct Patterns {
    TrRegex *url;
    TrRegex *search_host;
    TrRegex *blog_search_host; /* These keep the words in the path. */
    TrRegex *terms;
    TrRegex *yahoo_terms;
    TrRegex *query;
} Patterns;

typedef struct Naming {
    const char *key;
    const char *name;
} Naming;

/* clang-format off */
static const Naming engines[] = {
    { "alltheweb.com", "AllTheWeb" }, { "altavista.com", "Altavista" }, { "aolsearch.aol.com", "AOL Search" },
    { "ask.com", "Ask dot com" }, { "bing.com", "Bing" }, { "cn.bing.com", "Bing China" },
    { "excite.com", "Excite" }, { "google.com", "Google" }, { "hotbot.com", "HotBot" },
    { "netscape.com", "Netscape" }, { "search.live.com", "Live.com" }, { "search.lycos.com", "Lycos" },
    { "search.msn.com", "MSN" }, { "search.yahoo.co.jp", "Yahoo Japan" }, { "search.yahoo.com", "Yahoo!" },
    { "soso.com", "Soso" }, { "technorati.com", "Technorati" }, { "uk.ask.com", "Ask UK" },
    { "uk.search.yahoo.com", "Yahoo! UK" }, { 0 },
};

/* By the last label of one of Google's hosts. */
static const Naming countries[] = {
    { "ar", "Argentina" }, { "at", "Austria" }, { "au", "Australia" }, { "be", "Belgium" },
    { "br", "Brazil" }, { "ca", "Canada" }, { "ch", "Switzerland" }, { "cl", "Chile" },
    { "cn", "China" }, { "de", "Germany" }, { "dk", "Denmark" }, { "eg", "Egypt" },
    { "es", "Spain" }, { "fi", "Finland" }, { "fr", "France" }, { "gr", "Greece" },
    { "hk", "Hong Kong" }, { "hu", "Hungary" }, { "id", "Indonesia" }, { "ie", "Ireland" },
    { "il", "Israel" }, { "in", "India" }, { "it", "Italy" }, { "jp", "Japan" },
    { "kr", "South Korea" }, { "mx", "Mexico" }, { "my", "Malaysia" }, { "ng", "Nigeria" },
    { "nl", "Netherlands" }, { "no", "Norway" }, { "pk", "Pakistan" }, { "pl", "Poland" },
    { "pt", "Portugal" }, { "ro", "Romania" }, { "ru", "Russia" }, { "se", "Sweden" },
    { "sg", "Singapore" }, { "th", "Thailand" }, { "tr", "Turkey" }, { "tw", "Taiwan" },
    { "uk", "UK" }, { "vn", "Vietnam" }, { 0 },
};
/* clang-format on */

static TrRegex *compile(TrCall *call, const char *pattern, bool whole)
{
    return tr_regex(call, tr_string(call, pattern), whole);
}

void referrer_open(TrCall *call)
{
    Patterns *patterns = open_state(call, sizeof *patterns, 0, 0);
    if (!patterns)
        return;
    patterns->url = compile(call, URL, true);
    patterns->search_host = compile(call, SEARCH_HOST, false);
    patterns->blog_search_host = compile(call, "(?:feedster|technorati)\\.com$", false);
    patterns->terms =
        compile(call, "\\b(?:[qsw]|qs|qry|query|key|su|buscar|searchfor)=([^&]+)", false);
    patterns->yahoo_terms = compile(call, "\\bp=([^&]+)", false);
    patterns->query = compile(call, "[?&](?:as_)?[pq]=([^&\"]*)", false);
}

static TrValue apply(TrCall *call, const char *builtin, TrValue text)
{
    return tr_invoke(call, builtin, "chararray", &text);
}

static TrValue replace(TrCall *call, TrValue text, const char *pattern, const char *replacement)
{
    TrValue args[] = { text, tr_string(call, pattern), tr_string(call, replacement) };
    return tr_invoke(call, "REPLACE", "chararray, chararray, chararray", args);
}

static TrValue find(TrCall *call, TrRegex *regex, TrValue text, size_t group)
{
    return text.type == TR_NULL ? text : tr_field(tr_regex_groups(call, regex, text), group);
}

/* The groups of URL, or null. A log has "-" where there was no referrer, which is not counted. */
static TrValue split_url(TrCall *call, TrValue text)
{
    text = apply(call, "TRIM", text);
    if (text.length == 0 || (text.length == 1 && text.as.text[0] == '-'))
        return tr_null();
    TrValue url = tr_regex_groups(call, ((const Patterns *)call->state)->url, text);
    return url.type == TR_NULL ? tr_warn(call, "text that is not a URL gave null", text) : url;
}

static TrValue host_of(TrCall *call, TrValue url)
{
    return url.type == TR_NULL ? url : apply(call, "LOWER", printed(call, tr_field(url, HOST)));
}

static TrValue without_prefix(TrValue text, const char *prefix)
{
    size_t length = strlen(prefix);
    bool has_it = text.length >= length && memcmp(text.as.text, prefix, length) == 0;
    return has_it ? tr_slice(text, length, text.length) : text;
}

/* Undoes a form's encoding. A % that starts no escape stays. */
static TrValue url_decoded(TrCall *call, TrValue text)
{
    char *decoded = text.length ? tr_alloc(call, text.length) : NULL;
    if (!decoded)
        return text;
    size_t length = 0;
    for (size_t at = 0; at < text.length; at++) {
        char byte = text.as.text[at];
        char digits[3] = { 0 };
        if (byte == '%' && at + 2 < text.length)
            memcpy(digits, text.as.text + at + 1, 2);
        if (strspn(digits, "0123456789abcdefABCDEF") == 2) {
            decoded[length++] = (char)strtoul(digits, NULL, 16);
            at += 2;
        } else {
            decoded[length++] = (char)(byte == '+' ? ' ' : byte);
        }
    }
    return tr_text(call, decoded, length);
}

TrValue host_extractor(TrCall *call, const TrValue *args)
{
    return host_of(call, split_url(call, args[0]));
}

static const char *name_of(const Naming *table, const char *key)
{
    while (table->key && strcmp(table->key, key) != 0)
        table++;
    return table->name;
}

TrValue search_engine_extractor(TrCall *call, const TrValue *args)
{
    const char *host = tr_c_string(call, without_prefix(host_extractor(call, args), "www."));
    const char *engine = name_of(engines, host);
    if (engine || strncmp(host, "google.", strlen("google.")) != 0)
        return tr_string(call, engine);
    const char *label = strrchr(host, '.') + 1;
    const char *country = name_of(countries, label);
    if (country)
        return tr_printf(call, "Google %s", country);
    return tr_string(call, strlen(label) == 2 ? "Google" : NULL);
}

TrValue search_term_extractor(TrCall *call, const TrValue *args)
{
    const Patterns *patterns = call->state;
    TrValue url = split_url(call, args[0]);
    TrValue host = without_prefix(host_of(call, url), "www.");
    if (find(call, patterns->blog_search_host, host, 0).type != TR_NULL)
        return url_decoded(call, without_prefix(tr_field(url, PATH), "/search/"));
    if (find(call, patterns->search_host, host, 0).type == TR_NULL)
        return tr_null();
    TrValue terms = find(call, patterns->terms, tr_field(url, QUERY), 1);
    if (terms.type == TR_NULL)
        terms = find(call, patterns->yahoo_terms, tr_field(url, QUERY), 1);
    return url_decoded(call, terms);
}

TrValue search_query(TrCall *call, const TrValue *args)
{
    if (args[0].length == 0)
        return args[0];
    const Patterns *patterns = call->state;
    TrValue query =
        url_decoded(call, find(call, patterns->query, apply(call, "LOWER", args[0]), 1));
    query = replace(call, apply(call, "TRIM", replace(call, query, "\\p{Punct}", "")), "\\s+", " ");
    TrValue cut[] = { query, tr_int(0), tr_int(LONGEST_QUERY) };
    return query.length > LONGEST_QUERY ? tr_invoke(call, "SUBSTRING", "chararray, int, int", cut)
                                        : query;
}
