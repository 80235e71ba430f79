/* A recursive-descent parser of Java's syntax, which writes the PCRE2 pattern as it goes.
 *
 * Wherever the two differ in meaning (classes, case folding, line ends, flags) the result spells
 * out Java's meaning. It also tracks the least and greatest length of each part, for lookbehinds.
 */
#include "function/regex/translate.h"

#include "function/regex/lookbehind.h"
#include "function/regex/scanner.h"

#define LINE_ENDS "\\n\\r\\x{85}\\x{2028}\\x{2029}"
#define INSIDE_CRLF "(?<=\\r)\\n"
#define LAST_LINE_END "(?=(?:\\r\\n|(?!" INSIDE_CRLF ")[" LINE_ENDS "])?\\z)"
#define LAST_UNIX_LINE_END "(?=\\n?\\z)"
#define REPETITION_MARKS "*+?{"
#define WORD "[\\p{L}\\p{Nd}\\p{Mn}_]"

/* What an anchor or the dot becomes. */
typedef struct Spelling {
    const char *syntax;
    unsigned flag; /* The row applies if this is 0 or is set. */
    const char *usual;
    const char *unix_lines; /* NULL when it is the same. */
    Extent extent;
} Spelling;

static const Spelling spellings[] = {
    { ".", FLAG_DOT_ALL, "\\p{Any}", NULL, { 1, 1, false } },
    { ".", 0, "[^" LINE_ENDS "]", "[^\\n]", { 1, 1, false } },
    { "^",
      FLAG_MULTILINE,
      "(?:(?<![^" LINE_ENDS "])(?!" INSIDE_CRLF "|\\z))",
      "(?:(?<![^\\n])(?!\\z))",
      { 0 } },
    { "^", 0, "(?:\\A)", NULL, { 0 } },
    { "$", FLAG_MULTILINE, "(?![^" LINE_ENDS "]|" INSIDE_CRLF ")", "(?![^\\n])", { 0 } },
    { "$", 0, LAST_LINE_END, LAST_UNIX_LINE_END, { 0 } },
    { "\\Z", 0, LAST_LINE_END, LAST_UNIX_LINE_END, { 0 } },
    { "\\A", 0, "(?:\\A)", NULL, { 0 } },
    { "\\z", 0, "(?:\\z)", NULL, { 0 } },
    { "\\G", 0, "(?:\\G)", NULL, { 0 } },
    { "\\R", 0, "(?>\\r\\n|\\v)", NULL, { 1, 2, true } },
    { "\\b", 0, "(?(?<=" WORD ")(?!" WORD ")|(?=" WORD "))", NULL, { 0 } },
    { "\\B", 0, "(?(?<=" WORD ")(?=" WORD ")|(?!" WORD "))", NULL, { 0 } },
};

static const char *const group_openings[] = { "?:", "?=", "?!", "?>", "?<=", "?<!" };

typedef struct Translator {
    Scanner scanner;
    Translation result;
    bool trims;
    bool spoils_trimming; /* It has alternatives at the top, or \G. */
    size_t depth;
    size_t groups; /* Capturing ones opened so far. */
    Extent atom;   /* Of the latest thing that a repetition could follow. */
} Translator;

static void add_and_free(Buffer *out, Buffer *part)
{
    buffer_add(out, part->bytes, part->length);
    out->failed |= part->failed;
    buffer_free(part);
}

static bool descend(Translator *t)
{
    t->result.past_limit |= ++t->depth > DEEPEST_PATTERN;
    if (t->result.past_limit)
        scanner_fail(&t->scanner, "it is nested too deeply");
    return !t->result.past_limit;
}

/* ---- Characters ---- */

static bool folds_unicode(const Scanner *scanner)
{
    return scanner->flags & FLAG_CASELESS &&
           scanner->flags & (FLAG_UNICODE_CASE | FLAG_UNICODE_SETS);
}

static void add_span(Buffer *members, ucs4_t first, ucs4_t last)
{
    if (first <= last)
        buffer_printf(members, first == last ? "\\x{%X}" : "\\x{%X}-\\x{%X}", first, last);
}

/* Java's (?i) alone folds ASCII and nothing else. */
static void add_range(const Scanner *scanner, Buffer *members, ucs4_t first, ucs4_t last)
{
    add_span(members, first, last);
    if (!(scanner->flags & FLAG_CASELESS))
        return;
    for (ucs4_t a = 'A'; a <= 'a'; a += 'a' - 'A') {
        ucs4_t from = first > a ? first : a;
        ucs4_t to = last < a + 25 ? last : a + 25;
        if (from <= to)
            add_span(members, from ^ 0x20, to ^ 0x20);
    }
}

static void add_literal(Translator *t, ucs4_t character)
{
    Buffer *out = &t->result.pattern;
    bool caseless = t->scanner.flags & FLAG_CASELESS;
    buffer_add_text(out, folds_unicode(&t->scanner) ? "(?i:" : caseless ? "[" : "");
    if (folds_unicode(&t->scanner))
        add_span(out, character, character);
    else
        add_range(&t->scanner, out, character, character);
    buffer_add_text(out, folds_unicode(&t->scanner) ? ")" : caseless ? "]" : "");
    buffer_add_character(&t->result.literal, character);
    bool is_surrogate = character >> 11 == 0xD800 >> 11;
    if (caseless || is_surrogate || character == REPLACEMENT_CHARACTER)
        t->result.is_literal = false;
}

/* ---- Classes ---- */

/* What stands between two &&. Each of `sets` and `nested` is a run of "|alternative". */
typedef struct Operand {
    Buffer members;
    Buffer sets;   /* Negated sets, which cannot stand among the members. */
    Buffer nested; /* Inner classes, which the ^ of a Java 8 class does not reach. */
} Operand;

static void translate_class(Translator *t, Buffer *out);

/* Reads a character, or adds a set to `operand` and returns NOT_A_CHARACTER. */
static ucs4_t read_class_atom(Scanner *scanner, Operand *operand)
{
    ucs4_t character = scanner_next(scanner);
    if (character != '\\')
        return character & ~(ucs4_t)QUOTED;
    Buffer set = { 0 };
    bool negated;
    if (!scanner_escaped_set(scanner, &set, &negated)) {
        character = scanner_escaped_character(scanner);
        if (character == NOT_A_CHARACTER)
            scanner_fail(scanner, "a class holds an escape that is no character");
        return character;
    }
    buffer_add_text(&operand->sets, negated ? "|[^" : "");
    add_and_free(negated ? &operand->sets : &operand->members, &set);
    buffer_add_text(&operand->sets, negated ? "]" : "");
    return NOT_A_CHARACTER;
}

static void read_class_item(Translator *t, Operand *operand)
{
    Scanner *scanner = &t->scanner;
    if (scanner_accept(scanner, "[")) {
        buffer_add_byte(&operand->nested, '|');
        translate_class(t, &operand->nested);
        return;
    }
    ucs4_t first = read_class_atom(scanner, operand);
    if (first == NOT_A_CHARACTER)
        return;
    ucs4_t last = first;
    Scanner ahead = *scanner;
    if (scanner_accept(&ahead, "-") && scanner_peek(&ahead) != ']' && scanner_peek(&ahead) != '[') {
        *scanner = ahead;
        last = read_class_atom(scanner, operand);
    }
    if (last == PATTERN_END)
        scanner_fail(scanner, "a [ is not closed");
    else if (last == NOT_A_CHARACTER || last < first)
        scanner_fail(scanner, "a range of characters is malformed");
    else
        add_range(scanner, &operand->members, first, last);
}

/* Writes something that takes one character; a plain class where that will do. */
static void add_operand(Buffer *out, Operand *operand, bool negated)
{
    out->failed |= operand->members.failed || operand->sets.failed || operand->nested.failed;
    const char *members = buffer_text(&operand->members);
    const char *sets = buffer_text(&operand->sets);
    const char *nested = buffer_text(&operand->nested);
    if (!sets[0] && !nested[0]) {
        if (members[0])
            buffer_printf(out, "[%s%s]", negated ? "^" : "", members);
    } else {
        buffer_add_text(out, negated ? "(?>(?!" : "(?>");
        /* An empty class still needs a length of one, or a lookbehind would be refused. */
        buffer_printf(out, members[0] ? "[%s]" : "(?!%s)\\p{Any}", members);
        buffer_printf(out, "%s%s%s)", sets, negated ? ")\\p{Any}" : "", nested);
    }
    out->failed |= operand->members.failed || operand->sets.failed || operand->nested.failed;
    buffer_free(&operand->members);
    buffer_free(&operand->sets);
    buffer_free(&operand->nested);
}

/* After the opening bracket. An intersection looks ahead for each operand but the last. */
static void translate_class(Translator *t, Buffer *out)
{
    Scanner *scanner = &t->scanner;
    if (!descend(t))
        return;
    bool negated = scanner_accept(scanner, "^");
    Buffer guards = { 0 };
    Buffer latest = { 0 };
    for (bool first = true, more = true; more; negated = false) {
        Operand operand = { 0 };
        while (!scanner->fault && !(more = scanner_accept(scanner, "&&")) &&
               (first || !scanner_accept(scanner, "]"))) {
            read_class_item(t, &operand);
            first = false;
        }
        more &= !scanner->fault;
        bool is_empty = !operand.members.length && !operand.sets.length && !operand.nested.length;
        if (latest.length && !is_empty) {
            buffer_add_text(&guards, "(?=");
            add_and_free(&guards, &latest);
            buffer_add_byte(&guards, ')');
        }
        add_operand(&latest, &operand, negated);
    }
    const char *opening = folds_unicode(scanner) ? "(?i:" : guards.length ? "(?:" : "";
    buffer_add_text(out, opening);
    add_and_free(out, &guards);
    add_and_free(out, &latest);
    buffer_add_text(out, opening[0] ? ")" : "");
    t->depth--;
}

/* ---- Groups and escapes ---- */

static Extent translate_alternatives(Translator *t, bool *each_fixed);

static void read_flags(Scanner *scanner)
{
    bool on = true;
    for (ucs4_t letter; (letter = scanner_peek(scanner)) != ')' && letter != ':';) {
        const char *place = letter && letter < 0x80 ? strchr(FLAG_LETTERS, (int)letter) : NULL;
        scanner_next(scanner);
        if (!place && !(on && letter == '-')) {
            scanner_fail(scanner, "a group opens with an unknown (? form");
            return;
        }
        unsigned flag = place ? 1u << (strlen(FLAG_LETTERS) - strlen(place)) : 0;
        on &= place != NULL;
        scanner->flags = on ? scanner->flags | flag : scanner->flags & ~flag;
    }
}

static void add_group_name(Translator *t, const char *before, const char *after)
{
    char name[64];
    bool valid = scanner_name(&t->scanner, '>', name, sizeof name);
    for (const char *letter = name; valid && *letter; letter++)
        valid = byte_is_alphanumeric(*letter) || *letter == '_';
    if (valid)
        buffer_printf(&t->result.pattern, "%s%s%s", before, name, after);
    else
        scanner_fail(&t->scanner, "a group's name is malformed");
}

/* After the parenthesis. False when it only set flags, and is over. */
static bool open_group(Translator *t)
{
    Scanner *scanner = &t->scanner;
    Buffer *out = &t->result.pattern;
    for (size_t i = 0; i < COUNT_OF(group_openings); i++) {
        if (scanner_accept(scanner, group_openings[i])) {
            buffer_printf(out, "(%s", group_openings[i]);
            return true;
        }
    }
    if (scanner_accept(scanner, "?<")) {
        add_group_name(t, "(?<", ">");
        t->groups++;
    } else if (scanner_accept(scanner, "?")) {
        read_flags(scanner);
        if (scanner_next(scanner) != ':')
            return false;
        buffer_add_text(out, "(?:");
    } else {
        buffer_add_byte(out, '(');
        t->groups++;
    }
    return true;
}

static bool is_next(Scanner scanner, const char *syntax)
{
    return scanner_accept(&scanner, syntax);
}

static void expand_lookbehind(Translator *t, size_t start, Extent extent)
{
    t->result.has_callouts = true;
    if (lookbehind_expand(&t->result.pattern, start, extent, t->depth))
        return;
    t->result.past_limit = true;
    scanner_fail(&t->scanner, "a lookbehind may have too many lengths");
}

static bool translate_group(Translator *t)
{
    unsigned outer_flags = t->scanner.flags;
    size_t start = t->result.pattern.length;
    bool looks_behind = is_next(t->scanner, "?<=") || is_next(t->scanner, "?<!");
    bool looks_around = looks_behind || is_next(t->scanner, "?=") || is_next(t->scanner, "?!");
    if (!open_group(t) || !descend(t))
        return false;
    bool each_fixed;
    Extent extent = translate_alternatives(t, &each_fixed);
    if (!scanner_accept(&t->scanner, ")"))
        scanner_fail(&t->scanner, "a ( is not closed");
    buffer_add_byte(&t->result.pattern, ')');
    if (looks_behind && !each_fixed && extent.most < UNBOUNDED_LENGTH && !t->scanner.fault)
        expand_lookbehind(t, start, extent);
    t->atom = looks_around ? (Extent){ 0 } : extent;
    t->scanner.flags = outer_flags;
    t->depth--;
    return true;
}

static bool is_digit(ucs4_t character)
{
    return character >= '0' && character <= '9';
}

/* A reference takes further digits for as long as they name a group that has been opened. */
static void translate_reference(Translator *t)
{
    Scanner *scanner = &t->scanner;
    const char *opening = scanner->flags & FLAG_CASELESS ? "(?i:\\g{" : "(?:\\g{";
    t->atom = (Extent){ 0, UNBOUNDED_LENGTH, true };
    if (scanner_accept(scanner, "k<")) {
        add_group_name(t, opening, "})");
    } else if (is_digit(scanner_peek(scanner))) {
        size_t group = scanner_next(scanner) - '0';
        while (is_digit(scanner_peek(scanner)) &&
               10 * group + scanner_peek(scanner) - '0' <= t->groups)
            group = 10 * group + scanner_next(scanner) - '0';
        buffer_printf(&t->result.pattern, "%s%zu})", opening, group);
    } else {
        scanner_fail(scanner, "it has an unknown escape");
    }
}

static void translate_escape(Translator *t)
{
    ucs4_t character = scanner_escaped_character(&t->scanner);
    if (character != NOT_A_CHARACTER) {
        add_literal(t, character);
        return;
    }
    t->result.is_literal = false;
    Operand set = { 0 };
    bool negated;
    if (scanner_escaped_set(&t->scanner, &set.members, &negated))
        add_operand(&t->result.pattern, &set, negated);
    else
        translate_reference(t);
}

/* ---- Sequences ---- */

static bool translate_spelling(Translator *t)
{
    unsigned flags = t->scanner.flags;
    for (const Spelling *row = spellings; row < spellings + COUNT_OF(spellings); row++) {
        if ((flags & row->flag) == row->flag && scanner_accept(&t->scanner, row->syntax)) {
            bool unix_lines = flags & FLAG_UNIX_LINES && row->unix_lines;
            buffer_add_text(&t->result.pattern, unix_lines ? row->unix_lines : row->usual);
            t->atom = row->extent;
            t->result.is_literal = false;
            t->spoils_trimming |= strcmp(row->syntax, "\\G") == 0;
            return true;
        }
    }
    return false;
}

static bool trim_wildcard(Translator *t)
{
    Scanner ahead = t->scanner;
    if (!t->trims || t->depth > 0 || !scanner_accept(&ahead, ".*"))
        return false;
    scanner_accept(&ahead, "?");
    ucs4_t next = scanner_peek(&ahead);
    if (next == PATTERN_END)
        t->result.open_end = true;
    else if (t->result.pattern.length == 0 && next != '+' && next != '*' && next != '{' &&
             next != '?')
        t->result.open_start = true;
    else
        return false;
    t->scanner = ahead;
    return true;
}

/* Leaves `number` as it is if no digit is next. */
static bool copy_number(Translator *t, uint64_t *number)
{
    if (!is_digit(scanner_peek(&t->scanner)))
        return false;
    for (*number = 0; is_digit(scanner_peek(&t->scanner));) {
        ucs4_t digit = scanner_next(&t->scanner);
        buffer_add_byte(&t->result.pattern, (char)digit);
        *number = size_min(10 * *number + digit - '0', UNBOUNDED_LENGTH);
    }
    return true;
}

static bool copy_syntax(Translator *t, const char *syntax)
{
    bool found = scanner_accept(&t->scanner, syntax);
    buffer_add_text(&t->result.pattern, found ? syntax : "");
    return found;
}

static void translate_repetition(Translator *t, char mark)
{
    buffer_add_byte(&t->result.pattern, mark);
    Extent times = { .least = mark == '+', .most = mark == '?' ? 1 : UNBOUNDED_LENGTH };
    if (mark == '{') {
        bool has_least = copy_number(t, &times.least);
        if (copy_syntax(t, ","))
            copy_number(t, &times.most);
        else
            times.most = times.least;
        if (!has_least || !copy_syntax(t, "}"))
            scanner_fail(&t->scanner, "a { starts no repetition; write [{] for the character");
    }
    if (!copy_syntax(t, "?"))
        copy_syntax(t, "+");
    t->atom = extent_repeated(t->atom, times);
}

static bool is_one_of(ucs4_t character, const char *marks)
{
    return character && character < 0x80 && strchr(marks, (int)character);
}

/* False when it only set flags, so that there is nothing to repeat. */
static bool translate_atom(Translator *t)
{
    t->atom = (Extent){ 1, 1, false };
    if (trim_wildcard(t) || translate_spelling(t))
        return true;
    ucs4_t next = scanner_next(&t->scanner);
    t->result.is_literal &= !is_one_of(next, "([");
    if (next == '(')
        return translate_group(t);
    if (next == '[')
        translate_class(t, &t->result.pattern);
    else if (next == '\\')
        translate_escape(t);
    else if (is_one_of(next, REPETITION_MARKS))
        scanner_fail(&t->scanner, "a *, +, ? or { has nothing to repeat");
    else
        add_literal(t, next & ~(ucs4_t)QUOTED);
    return true;
}

static Extent translate_sequence(Translator *t)
{
    Scanner *scanner = &t->scanner;
    Extent extent = { 0 };
    while (scanner_peek(scanner) != PATTERN_END && !is_one_of(scanner_peek(scanner), "|)")) {
        if (!translate_atom(t))
            continue;
        while (is_one_of(scanner_peek(scanner), REPETITION_MARKS)) {
            t->result.is_literal = false;
            translate_repetition(t, (char)scanner_next(scanner));
        }
        extent = extent_joined(extent, t->atom);
    }
    return extent;
}

/* `each_fixed` says whether each alternative has just one length. */
static Extent translate_alternatives(Translator *t, bool *each_fixed)
{
    Extent extent = translate_sequence(t);
    *each_fixed = !extent.varies;
    while (copy_syntax(t, "|")) {
        t->result.is_literal = false;
        t->spoils_trimming |= t->depth == 0;
        Extent other = translate_sequence(t);
        *each_fixed &= !other.varies;
        extent = extent_either(extent, other);
    }
    return extent;
}

Translation regex_translate(const char *pattern, size_t length, bool trim)
{
    Translator t = { .trims = trim,
                     .scanner = { .text = pattern, .length = length },
                     .result.is_literal = true };
    bool each_fixed;
    translate_alternatives(&t, &each_fixed);
    if (scanner_peek(&t.scanner) == ')')
        scanner_fail(&t.scanner, "a ) closes nothing");
    if (trim && t.spoils_trimming) {
        buffer_free(&t.result.pattern);
        buffer_free(&t.result.literal);
        return regex_translate(pattern, length, false);
    }
    t.result.fault = t.scanner.fault;
    t.result.is_literal &= t.result.literal.length > 0;
    return t.result;
}
