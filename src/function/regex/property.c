#include "function/regex/property.h"

#include <strings.h>
#include <unictype.h>

typedef struct NamedSet {
    const char *name;
    const char *members;
    const char *unicode; /* For a POSIX name, under (?U) or after "Is". */
} NamedSet;

#define WORD "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\x{200C}\\x{200D}"
#define GRAPH "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}"

static const NamedSet named_sets[] = {
    { "Lower", "a-z", "\\p{Lowercase}" },
    { "Upper", "A-Z", "\\p{Uppercase}" },
    { "Alpha", "A-Za-z", "\\p{Alphabetic}" },
    { "Digit", "0-9", "\\p{Nd}" },
    { "Alnum", "0-9A-Za-z", "\\p{Alphabetic}\\p{Nd}" },
    { "Punct", "!-/:-@\\x{5B}-`{-~", "\\p{P}" },
    { "Graph", "!-~", GRAPH },
    { "Print", "\\x{20}-~", GRAPH "\\p{Zs}" },
    { "Blank", "\\x{20}\\t", "\\p{Zs}\\t" },
    { "Cntrl", "\\x{0}-\\x{1F}\\x{7F}", "\\p{Cc}" },
    { "XDigit", "0-9A-Fa-f", "\\p{Nd}\\p{Hex_Digit}" },
    { "Space", "\\s", "\\p{White_Space}" },
    { "Word", "\\w", WORD },
    { "ASCII", "\\x{0}-\\x{7F}", NULL },
    { "L1", "\\x{0}-\\x{FF}", NULL },
    { "LC", "\\p{L&}", NULL },
    { "LD", "\\p{L}\\p{Nd}", NULL },
    { "all", "\\p{Any}", NULL },
    { "Alphabetic", "\\p{Alphabetic}", NULL },
    { "Assigned", "\\P{Cn}", NULL },
    { "Control", "\\p{Cc}", NULL },
    { "HexDigit", "\\p{Nd}\\p{Hex_Digit}", NULL },
    { "Ideographic", "\\p{Ideographic}", NULL },
    { "JoinControl", "\\x{200C}\\x{200D}", NULL },
    { "Letter", "\\p{L}", NULL },
    { "LetterOrDigit", "\\p{L}\\p{Nd}", NULL },
    { "Lowercase", "\\p{Lowercase}", NULL },
    { "Punctuation", "\\p{P}", NULL },
    { "Titlecase", "\\p{Lt}", NULL },
    { "Uppercase", "\\p{Uppercase}", NULL },
    { "WhiteSpace", "\\p{White_Space}", NULL },
    { "Defined", "\\P{Cn}", NULL },
    { "ISOControl", "\\p{Cc}", NULL },
    { "Mirrored", "\\p{Bidi_Mirrored}", NULL },
    { "SpaceChar", "\\p{Z}", NULL },
    { "javaWhitespace",
      "\\t-\\r\\x{1C}-\\x{20}\\x{1680}\\x{180E}\\x{2000}-\\x{2006}\\x{2008}-\\x{200A}\\x{2028}"
      "\\x{2029}\\x{205F}\\x{3000}",
      NULL },
    { "JavaIdentifierStart", "\\p{L}\\p{Nl}\\p{Sc}\\p{Pc}", NULL },
    { "JavaIdentifierPart", "\\p{L}\\p{Nl}\\p{Sc}\\p{Pc}\\p{Nd}\\p{Mc}\\p{Mn}\\p{Cf}", NULL },
};

/* Letter case, blanks, hyphens and underscores aside. */
static bool same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " -_");
        b += strspn(b, " -_");
        if (!*a || !*b || strncasecmp(a, b, 1) != 0)
            return !*a && !*b;
    }
}

static bool add_named_set(Buffer *out, const char *name, bool unicode)
{
    for (const NamedSet *set = named_sets; set < named_sets + COUNT_OF(named_sets); set++) {
        if (same_name(name, set->name)) {
            buffer_add_text(out, unicode && set->unicode ? set->unicode : set->members);
            return true;
        }
    }
    return false;
}

static bool add_block(Buffer *out, const char *name)
{
    if (same_name(name, "Greek"))
        name = "Greek and Coptic";
    const uc_block_t *blocks;
    size_t count;
    uc_all_blocks(&blocks, &count);
    for (size_t i = 0; i < count; i++) {
        if (same_name(name, blocks[i].name)) {
            buffer_printf(out, "\\x{%X}-\\x{%X}", blocks[i].start, blocks[i].end);
            return true;
        }
    }
    return false;
}

/* PCRE2 judges these names. */
static bool add_category(Buffer *out, const char *name)
{
    if (!name[0] || strlen(name) > 2 || !strchr("CLMNPSZ", name[0]))
        return false;
    buffer_printf(out, "\\p{%s}", name);
    return true;
}

static bool add_script(Buffer *out, const char *name)
{
    buffer_printf(out, "\\p{sc:%s}", name);
    return true;
}

static bool skip_prefix(const char **name, const char *prefix)
{
    if (strncmp(*name, prefix, strlen(prefix)) != 0)
        return false;
    *name += strlen(prefix);
    return true;
}

bool regex_add_property(Buffer *out, const char *name, bool unicode)
{
    if (add_named_set(out, name, unicode))
        return true;
    if (skip_prefix(&name, "java"))
        return add_named_set(out, name, true);
    if (skip_prefix(&name, "In") || skip_prefix(&name, "blk=") || skip_prefix(&name, "block="))
        return add_block(out, name);
    if (skip_prefix(&name, "sc=") || skip_prefix(&name, "script="))
        return add_script(out, name);
    if (skip_prefix(&name, "Is"))
        return add_named_set(out, name, true) || add_category(out, name) || add_script(out, name);
    if (!skip_prefix(&name, "gc="))
        skip_prefix(&name, "general_category=");
    return add_category(out, name);
}
