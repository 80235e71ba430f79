#include "common/csv.h"

#include <strings.h>

static inline bool is_sign(char byte)
{
    return byte == '+' || byte == '-' || byte == '@';
}

/* Whether the text ends with a function's name, such as SUM or LOG10, and perhaps blanks. Bytes
 * outside ASCII count as letters, since spreadsheets translate the names. */
static bool ends_with_name(const char *start, const char *end)
{
    while (end > start && (unsigned char)end[-1] <= ' ')
        end--;
    while (end > start && ((end[-1] >= '0' && end[-1] <= '9') || end[-1] == '.' || end[-1] == '_'))
        end--;
    unsigned char last = end > start ? (unsigned char)end[-1] : 0;
    return last >= 0x80 || ((last | 0x20) >= 'a' && (last | 0x20) <= 'z');
}

bool csv_is_formula(const char *start, const char *end)
{
    if (start == end || !is_sign(*start))
        return start < end && *start == '=';
    for (const char *at = start; at < end; at++) {
        if (*at == '|' || (*at == '(' && ends_with_name(start, at)))
            return true;
    }
    return false;
}

/* This holds for more than formulas, because Trotter 0.1.0 guarded any text with a sign and a
 * parenthesis. */
bool csv_looks_guarded(const char *at, const char *end)
{
    if (at == end || *at != '\'')
        return false;
    while (at < end && *at == '\'')
        at++;
    if (at == end || !is_sign(*at))
        return at < end && *at == '=';
    return memchr(at, '(', (size_t)(end - at)) || memchr(at, '|', (size_t)(end - at));
}

bool csv_is_verbatim(TrCall *call)
{
    const char *verbatim = tr_property(call, TR_VERBATIM);
    return verbatim && strcasecmp(verbatim, "true") == 0;
}

void csv_count_guard(TrCall *call, TrValue text)
{
    static const TrCause guarded = {
        .text = "text was guarded with an apostrophe, so that no spreadsheet runs it as a formula",
        .hint = "CSV() and CSVExcelStorage take the apostrophe off when they load. To store such "
                "text as it is, SET trotter.store.verbatim true.",
        .harmless = true,
    };
    tr_count(call, &guarded, text);
}
