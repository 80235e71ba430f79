// The input to re2c for scan.h. No rule but the default takes a NUL, so nothing reads past one.
#include "syntax/scan.h"

#include "base/letters.h"
#include "syntax/grammar.h"

#include <string.h>

/*!re2c
    re2c:api:style = free-form;
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = at;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    any = [^\x00];
    in_line = [^\r\n\x00];
    blank = [ \t\f];
    line_comment = ("--" | "#!") in_line*;
    open_comment = "/*" ([^*\x00] | "*"+ [^*/\x00])* "*"*;
    comment = open_comment "*/";

    digits = [0-9]+;
    real = (digits ("." digits)? | "." digits) ('e' [+-]? digits)?;
    identifier = "_"* [a-zA-Z] [a-zA-Z0-9_]*;
    reference = "$" (identifier | "{" identifier "}");

    open_single = "'" (in_line \ ['\\] | "\\" in_line)*;
    open_double = ["] (in_line \ ["\\] | "\\" in_line)*;
    open_back = "`" ([^`\\\x00] | "\\" any)*;
    word_part = in_line \ (blank | [;'"`\\]) | "\\" in_line | open_single "'" | open_double ["];
*/

const char *scan_gap(const char *at)
{
    const char *marker;
    for (;;) {
        const char *start = at;
        /*!re2c
            (blank | [\r\n])+ | line_comment | comment { continue; }
            * { return start; }
        */
    }
}

const char *scan_line_gap(const char *at)
{
    const char *marker;
    for (;;) {
        const char *start = at;
        if (at[0] == '/' && at[1] == '*' && (at[2] == '/' || at[2] == '.' || at[2] == ';'))
            return at; /* A glob. */
        /*!re2c
            blank+ | line_comment | comment { continue; }
            * { return start; }
        */
    }
}

static int classify(const char **cursor)
{
    const char *marker;
#define at (*cursor)
    /*!re2c
        "$" digits { return TK_POSITION; }
        digits { return TK_INT; }
        digits 'l' { return TK_LONG; }
        digits 'bi' { return TK_BIGINTEGER; }
        real { return TK_DOUBLE; }
        real 'f' { return TK_FLOAT; }
        real 'bd' { return TK_BIGDECIMAL; }
        open_single "'" { return TK_STRING; }
        open_back "`" { return TK_BACK_QUOTED; }
        open_double ["] { return TK_DOUBLE_QUOTED; }
        open_single | open_double | open_back | open_comment { return TK_UNCLOSED; }

        ";" { return TK_SEMICOLON; }
        "," { return TK_COMMA; }
        "(" { return TK_LP; }
        ")" { return TK_RP; }
        "[" { return TK_LBRACKET; }
        "]" { return TK_RBRACKET; }
        "{" { return TK_LBRACE; }
        "}" { return TK_RBRACE; }
        "=" { return TK_ASSIGN; }
        "=>" { return TK_ARROW; }
        "@" { return TK_AT; }
        "." { return TK_DOT; }
        ".." { return TK_DOTS; }
        "#" { return TK_HASH; }
        "?" { return TK_QUESTION; }
        ":" { return TK_COLON; }
        "+" { return TK_PLUS; }
        "-" { return TK_MINUS; }
        "*" { return TK_STAR; }
        "/" { return TK_SLASH; }
        "%" { return TK_PERCENT; }
        "==" { return TK_EQ; }
        "!=" { return TK_NE; }
        "<" { return TK_LT; }
        "<=" { return TK_LE; }
        ">" { return TK_GT; }
        ">=" { return TK_GE; }

        ('%declare' | '%default') / [^a-zA-Z0-9_] { return TK_DIRECTIVE; }

        // Whole, so that substitution and error messages can take them one at a time.
        "\\"+ [a-zA-Z]* | "\\"+ "$" | "\\"* reference { return TK_OTHER; }
        "<>" | "&&" | "||" | "//" | "::" | "===" | "_"+ { return TK_OTHER; }
        [\xc0-\xff] [\x80-\xbf]{1,3} { return TK_OTHER; }
        * { return TK_OTHER; }
    */
#undef at
}

/* As `identifier`, but with letters of any script. NULL if there is none. */
static const char *part_end(const char *at)
{
    while (*at == '_')
        at++;
    if (!letter_length(at, strnlen(at, 4)))
        return NULL;
    for (size_t length; (length = name_character_length(at, strnlen(at, 4)));)
        at += length;
    return at;
}

/* A name's parts are joined by "::", or by the "$" of a parameter. */
static const char *name_end(const char *at)
{
    const char *end = NULL;
    for (const char *next; (next = part_end(at));) {
        end = next;
        at = end + (end[0] == '$' ? 1 : end[0] == ':' && end[1] == ':' ? 2 : 0);
    }
    return end;
}

int scan_token(const char *at, const char **end)
{
    if ((*end = name_end(at)))
        return TK_NAME;
    *end = at;
    return *at ? classify(end) : 0;
}

const char *scan_quoted(const char *at)
{
    const char *start = at;
    const char *marker;
    /*!re2c
        "'" ([^'\\\x00] | "\\" any)* "'" | ["] ([^"\\\x00] | "\\" any)* ["] | open_back "`" {
            return at;
        }
        * { return start; }
    */
}

const char *scan_word(const char *at)
{
    const char *marker;
    for (;;) {
        const char *start = at;
        /*!re2c
            word_part | "`" (in_line \ [`])* "`" | "\\" { continue; }
            open_single | open_double | "`" (in_line \ [`])* { return at; }
            * { return start; }
        */
    }
}

const char *scan_parameter(const char *at)
{
    const char *start = at;
    const char *marker;
    /*!re2c
        identifier { return at; }
        * { return start; }
    */
}

const char *scan_reference(const char *at)
{
    const char *start = at;
    const char *marker;
    /*!re2c
        reference { return at; }
        * { return start; }
    */
}

/* In both, a blank or a semicolon belongs to the value only if more of the value follows. */
const char *scan_directive_value(const char *at)
{
    const char *marker;
    for (;;) {
        const char *start = at;
        /*!re2c
            blank+ ("--" | "/*") { return start; }
            (blank+ | ";"+)? (in_line \ (blank | [;])) { continue; }
            * { return start; }
        */
    }
}

const char *scan_file_value(const char *at)
{
    const char *marker;
    for (;;) {
        const char *start = at;
        /*!re2c
            blank+ "#" { return start; }
            blank* (in_line \ blank) { continue; }
            * { return start; }
        */
    }
}
