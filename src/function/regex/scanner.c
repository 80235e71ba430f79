#include "function/regex/scanner.h"

#include "function/regex/property.h"

void scanner_fail(Scanner *scanner, const char *fault)
{
    if (!scanner->fault)
        scanner->fault = fault;
    scanner->at = scanner->length;
}

static bool take(Scanner *scanner, const char *bytes)
{
    size_t length = strlen(bytes);
    if (scanner->length - scanner->at < length ||
        memcmp(scanner->text + scanner->at, bytes, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

/* The place in `choices` of the next byte, which is then taken; or -1. */
static int take_one_of(Scanner *scanner, const char *choices)
{
    if (scanner->at == scanner->length || scanner->text[scanner->at] == '\0')
        return -1;
    const char *found = strchr(choices, scanner->text[scanner->at]);
    scanner->at += found != NULL;
    return found ? (int)(found - choices) : -1;
}

static bool skip_one_ignored(Scanner *scanner)
{
    if (take(scanner, scanner->quoting ? "\\E" : "\\Q")) {
        scanner->quoting = !scanner->quoting;
        return true;
    }
    if (scanner->quoting || !(scanner->flags & FLAG_COMMENTS))
        return false;
    if (!take(scanner, "#"))
        return take_one_of(scanner, " \t\n\v\f\r") >= 0;
    while (scanner->at < scanner->length && take_one_of(scanner, "\n\r") < 0)
        scanner->at++;
    return true;
}

ucs4_t scanner_next(Scanner *scanner)
{
    while (skip_one_ignored(scanner))
        continue;
    if (scanner->at == scanner->length)
        return PATTERN_END;
    return text_next(scanner->text, scanner->length, &scanner->at) |
           (scanner->quoting ? QUOTED : 0);
}

ucs4_t scanner_peek(Scanner *scanner)
{
    Scanner ahead = *scanner;
    return scanner_next(&ahead);
}

bool scanner_accept(Scanner *scanner, const char *syntax)
{
    Scanner ahead = *scanner;
    for (; *syntax; syntax++) {
        if (scanner_next(&ahead) != (ucs4_t)*syntax)
            return false;
        if (*syntax == '\\' && !take(&ahead, ++syntax))
            return false;
    }
    *scanner = ahead;
    return true;
}

bool scanner_name(Scanner *scanner, char close, char *name, size_t room)
{
    for (size_t length = 0; length < room; length++) {
        ucs4_t character = scanner_next(scanner);
        name[length] = character == (ucs4_t)close ? '\0' : (char)character;
        if (character == (ucs4_t)close)
            return length > 0;
        if (character < ' ' || character > 'z' || character == '\\')
            break;
    }
    return false;
}

/* ---- Escapes ---- */

static ucs4_t take_hex(Scanner *scanner, size_t least, size_t most)
{
    ucs4_t number = 0;
    size_t count = 0;
    for (int digit; count < most && (digit = take_one_of(scanner, "0123456789abcdefABCDEF")) >= 0;
         count++)
        number = 16 * number + (ucs4_t)(digit < 16 ? digit : digit - 6);
    if (count < least || number > LAST_CHARACTER)
        scanner_fail(scanner, "a hexadecimal escape is malformed");
    return scanner->fault ? 0 : number;
}

static ucs4_t take_octal(Scanner *scanner)
{
    ucs4_t number = 0;
    size_t count = 0;
    for (int digit; count < 3 && number < 040 && (digit = take_one_of(scanner, "01234567")) >= 0;
         count++)
        number = 8 * number + (ucs4_t)digit;
    if (count == 0)
        scanner_fail(scanner, "an octal escape has no digits");
    return number;
}

/* Two escapes that spell a surrogate pair are one character. */
static ucs4_t take_utf16(Scanner *scanner)
{
    ucs4_t high = take_hex(scanner, 4, 4);
    Scanner ahead = *scanner;
    if (high >> 10 != 0xD800 >> 10 || !take(&ahead, "\\u"))
        return high;
    ucs4_t low = take_hex(&ahead, 4, 4);
    if (low >> 10 != 0xDC00 >> 10)
        return high;
    *scanner = ahead;
    return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

ucs4_t scanner_escaped_character(Scanner *scanner)
{
    int control = take_one_of(scanner, "tnrfae");
    if (control >= 0)
        return (ucs4_t)("\t\n\r\f\a\033"[control]);
    if (take(scanner, "0"))
        return take_octal(scanner);
    if (take(scanner, "u"))
        return take_utf16(scanner);
    if (take(scanner, "x{")) {
        ucs4_t character = take_hex(scanner, 1, 8);
        if (!take(scanner, "}"))
            scanner_fail(scanner, "a hexadecimal escape is not closed");
        return character;
    }
    if (take(scanner, "x"))
        return take_hex(scanner, 2, 2);
    bool is_control = take(scanner, "c");
    if (scanner->at == scanner->length) {
        scanner_fail(scanner, "it ends in the middle of an escape");
        return 0;
    }
    if (!is_control && byte_is_alphanumeric(scanner->text[scanner->at]))
        return NOT_A_CHARACTER;
    return text_next(scanner->text, scanner->length, &scanner->at) ^ (is_control ? 0x40 : 0);
}

bool scanner_escaped_set(Scanner *scanner, Buffer *members, bool *negated)
{
    static const char letters[] = "dDsSwWhHvVpP";
    static const char *const names[] = { "Digit", "Space", "Word" };
    int letter = take_one_of(scanner, letters);
    if (letter < 0)
        return false;
    bool unicode = scanner->flags & FLAG_UNICODE_SETS;
    bool is_property = letters[letter & ~1] == 'p';
    *negated = letter % 2;
    char name[64] = "";
    if (is_property) {
        if (take(scanner, "{") && !scanner_name(scanner, '}', name, sizeof name))
            name[0] = '\0';
        else if (!name[0])
            name[0] = (char)scanner_next(scanner);
        if (!regex_add_property(members, name, unicode))
            scanner_fail(scanner, "it names an unknown character property");
    } else if (unicode && letter / 2 < (int)COUNT_OF(names)) {
        regex_add_property(members, names[letter / 2], true);
    } else {
        buffer_printf(members, "\\%c", letters[letter]);
        *negated = false;
    }
    return true;
}
