/* Explains a syntax error. Each diagnosis recognises one common mistake, and the first that
 * matches writes the message. If none does, the message lists the tokens that were expected. */
#include "base/suggest.h"
#include "syntax/query.h"
#include "syntax/script.h"

#define QUOTE(token) text_excerpt((token)->text, (token)->length), (token)->text

/* A list of token kinds that ends in 0. */
#define KINDS(...) ((const int[]){ __VA_ARGS__, 0 })

static const int operations[] = {
    TK_LOAD,  TK_STORE,    TK_FILTER, TK_FOREACH, TK_GROUP,    TK_COGROUP, TK_JOIN, TK_CROSS,
    TK_UNION, TK_DISTINCT, TK_ORDER,  TK_RANK,    TK_LIMIT,    TK_SAMPLE,  TK_CUBE, TK_STREAM,
    TK_SPLIT, TK_ASSERT,   TK_DEFINE, TK_IMPORT,  TK_REGISTER, 0,
};
static const int nested_operations[] = { TK_CROSS, TK_DISTINCT, TK_FILTER, TK_FOREACH,
                                         TK_LIMIT, TK_ORDER,    0 };
static const int operators[] = {
    TK_PLUS, TK_MINUS, TK_STAR, TK_SLASH,   TK_PERCENT, TK_EQ, TK_NE,  TK_LT,
    TK_LE,   TK_GT,    TK_GE,   TK_MATCHES, TK_IS,      TK_IN, TK_NOT, TK_AND,
    TK_OR,   TK_DOT,   TK_DOTS, TK_HASH,    TK_LP,      0,
};
static const int operands[] = {
    TK_NAME,    TK_GROUP, TK_POSITION, TK_INT,      TK_DOUBLE, TK_STRING, TK_NULL,
    TK_BOOLEAN, TK_LP,    TK_LBRACE,   TK_LBRACKET, TK_CASE,   TK_NOT,    TK_FLATTEN,
    TK_DOTS,    TK_TYPE,  TK_TUPLE,    TK_BAG,      TK_MAP,    0,
};
static const int types[] = { TK_TYPE, TK_TUPLE, TK_BAG, TK_MAP, TK_LP, TK_LBRACE, TK_LBRACKET, 0 };
static const int unreserved[] = { TK_NAME, TK_GROUP, TK_CUBE, TK_ELSE, TK_END,
                                  TK_IN,   TK_RANK,  TK_THEN, TK_WHEN, 0 };

static bool is_among(int kind, const int *kinds)
{
    while (*kinds && *kinds != kind)
        kinds++;
    return *kinds != 0;
}

/* Descriptions of expected tokens, the most general first. Once one is used, the token kinds that
 * it covers are not listed again. */
static const struct {
    int kind;
    const char *words;
    const int *covers[2];
} expectations[] = {
    { TK_DEFINE, "a statement", { operations, operands } },
    { TK_LOAD, "an operation such as LOAD, FILTER or FOREACH", { operations, operands } },
    { TK_CASE, "an expression", { operands, unreserved } },
    { TK_SLASH, "an operator", { operators } },
    { TK_NAME, "a name", { unreserved } },
    { TK_TYPE, "a type", { types } },
    { TK_STRING, "a string in single quotes", { 0 } },
    { TK_INT, "a number", { 0 } },
    { TK_BACK_QUOTED, "a command in back quotes", { 0 } },
    { TK_MACRO_BODY, "the macro's body in braces", { 0 } },
    { TK_ASSIGN, "\"=\"", { 0 } },
    { TK_COLON, "\":\"", { 0 } },
    { TK_COMMA, "\",\"", { 0 } },
    { TK_LP, "\"(\"", { 0 } },
    { TK_RP, "\")\"", { 0 } },
    { TK_LBRACKET, "\"[\"", { 0 } },
    { TK_RBRACKET, "\"]\"", { 0 } },
    { TK_LBRACE, "\"{\"", { 0 } },
    { TK_RBRACE, "\"}\"", { 0 } },
};

static bool is_covered(const Parser *p, int kind, size_t entries)
{
    for (size_t i = 0; i < entries; i++) {
        for (size_t j = 0; j < 2 && expectations[i].covers[j]; j++) {
            if (is_among(kind, expectations[i].covers[j]) &&
                grammar_accepts(p, expectations[i].kind))
                return true;
        }
    }
    return false;
}

/* PARALLEL and PARTITION are left out: they are seldom what was meant. */
static const char *list_expected(const Parser *p)
{
    const char **words = NULL;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(expectations); i++) {
        if (grammar_accepts(p, expectations[i].kind) && !is_covered(p, expectations[i].kind, i))
            GUARDED_PUSH(p->arena, words, count, expectations[i].words);
    }
    for (size_t i = 0; script_keyword(i); i++) {
        int kind = keyword_kind(i);
        if (kind != TK_PARALLEL && kind != TK_PARTITION && grammar_accepts(p, kind) &&
            !is_covered(p, kind, COUNT_OF(expectations)))
            GUARDED_PUSH(p->arena, words, count, script_keyword(i));
    }
    if (p->at[-1].kind != TK_SEMICOLON && grammar_accepts(p, TK_SEMICOLON))
        GUARDED_PUSH(p->arena, words, count, "\";\"");
    const char *list = count ? words[0] : "nothing more";
    for (size_t i = 1; i < count; i++)
        list = guarded_printf(p->arena, "%s%s%s", list, i + 1 < count ? ", " : " or ", words[i]);
    return list;
}

static void report_unexpected(Parser *p)
{
    const Token *at = p->at;
    if (at->length == 0)
        error_script(p->err, at->span, "the statement is cut short: expected %s", list_expected(p));
    else if (at->kind == TK_STRING)
        error_script(p->err, at->span, "expected %s, but found %.*s", list_expected(p), QUOTE(at));
    else
        error_script(p->err, at->span, "expected %s, but found \"%.*s\"", list_expected(p),
                     QUOTE(at));
}

static void advise(Parser *p, const char *hint)
{
    report_unexpected(p);
    error_hint(p->err, "%s", hint);
}

static void find_unclosed(Parser *p)
{
    const Token *at = p->at;
    for (const Token *token = statement_start(at); token < at; token++) {
        if (token->kind == TK_STRING && token_spans_lines(token) &&
            !is_among(token[1].kind, KINDS(TK_COMMA, TK_RP))) {
            error_script(p->err, token->span, "this string has no closing quote on its line");
            return;
        }
    }
    if (at->kind != TK_UNCLOSED)
        return;
    switch (at->text[0]) {
    case '/':
        error_script(p->err, at->span, "this comment is never closed with */");
        break;
    case '{':
        error_script(p->err, at->span, "this macro's body is never closed with \"}\"");
        break;
    case '`':
        error_script(p->err, at->span, "this command has no closing back quote");
        break;
    default:
        error_script(p->err, at->span, "this string has no closing quote");
        error_hint(p->err, "A string stands in single quotes. Inside one, write \\' for a quote.");
    }
}

static void find_wrong_quotes(Parser *p)
{
    static const char *const typographic[] = { "\u2018", "\u2019", "\u201c",
                                               "\u201d", "\u00b4", "\u201e" };
    const Token *at = p->at;
    if (at->kind == TK_DOUBLE_QUOTED) {
        error_script(p->err, at->span, "a string takes single quotes, not double quotes");
        error_hint(p->err, "Write '%.*s'.", text_excerpt(at->text + 1, at->length - 2),
                   at->text + 1);
    }
    for (size_t i = 0; i < COUNT_OF(typographic); i++) {
        if (token_is(at, typographic[i])) {
            error_script(p->err, at->span, "%s is a typographic quote", typographic[i]);
            error_hint(p->err, "A word processor or a web page made it. Type a plain ' instead.");
        }
    }
}

static void find_hadoop_job(Parser *p)
{
    const Token *at = p->at;
    if (at->kind == TK_MAPREDUCE && at[1].kind == TK_STRING) {
        error_script(p->err, at->span, "%.*s runs a Hadoop job, which Trotter cannot", QUOTE(at));
        error_hint(p->err, "Run it with sh between a STORE and a LOAD, or use STREAM.");
    }
}

static void find_missing_semicolon(Parser *p)
{
    const Token *at = p->at;
    bool starts_statement =
        at[1].kind == TK_ASSIGN || at->kind == TK_GENERATE || token_command(at) ||
        (is_among(at->kind, operations) && at[-1].text + at[-1].length < at->text &&
         strcspn(at[-1].text, "\r\n") < (size_t)(at->text - at[-1].text));
    if (!starts_statement || (at->kind != TK_NAME && !at->keyword) ||
        !grammar_accepts(p, TK_SEMICOLON) || at[-1].kind == TK_SEMICOLON)
        return;
    Span after = at[-1].span;
    after.offset += after.length;
    after.length = 0;
    error_script(p->err, after, "expected \";\" to end the statement before \"%.*s\"", QUOTE(at));
}

static void find_unclosed_bracket(Parser *p)
{
    const Token *at = p->at;
    if (!is_among(at->kind, KINDS(TK_SEMICOLON, TK_RP, TK_RBRACE, TK_RBRACKET)))
        return;
    size_t closed = 0;
    for (const Token *token = at - 1; !token->ends_statement; token--) {
        closed += is_among(token->kind, KINDS(TK_RP, TK_RBRACE, TK_RBRACKET));
        if (!is_among(token->kind, KINDS(TK_LP, TK_LBRACE, TK_LBRACKET)) || closed-- > 0)
            continue;
        int closer = token->kind == TK_LP       ? TK_RP
                     : token->kind == TK_LBRACE ? TK_RBRACE
                                                : TK_RBRACKET;
        if (grammar_accepts(p, closer)) {
            error_script(p->err, token->span, "this \"%.*s\" is never closed", QUOTE(token));
            error_detail(p->err, "Line %zu should go on with %s.", span_line(at->span),
                         list_expected(p));
        }
        return;
    }
    if (at->kind != TK_SEMICOLON)
        error_script(p->err, at->span, "this \"%.*s\" closes nothing", QUOTE(at));
}

static bool stands_in_block(const Parser *p)
{
    size_t open = 0;
    for (const Token *token = statement_start(p->at); token < p->at; token++)
        open += (size_t)((token->kind == TK_LBRACE) - (token->kind == TK_RBRACE));
    return open > 0;
}

static void find_misplaced_operation(Parser *p)
{
    /* `group` is also a field, so GROUP gets one token further than the others. */
    const Token *at = p->at[-1].kind == TK_GROUP ? p->at - 1 : p->at;
    if (!is_among(at->kind, operations) || !is_among(at[1].kind, KINDS(TK_NAME, TK_STRING)) ||
        !is_among(at[-1].kind, KINDS(TK_ASSIGN, TK_LBRACE, TK_SEMICOLON)))
        return;
    if (stands_in_block(p) && is_among(at->kind, nested_operations)) {
        error_script(p->err, at->span, "the result of %.*s needs a name", QUOTE(at));
        error_hint(p->err, "Write name = %.*s ...", QUOTE(at));
    } else if (stands_in_block(p)) {
        error_script(p->err, at->span, "%.*s cannot be used inside a FOREACH block", QUOTE(at));
        error_detail(p->err, "A block can hold CROSS, DISTINCT, FILTER, FOREACH, LIMIT and ORDER.");
    } else if (at == p->at && at[-1].kind == TK_ASSIGN) {
        error_script(p->err, at->span, "%.*s has no result to assign", QUOTE(at));
        error_hint(p->err, "Start the statement with %.*s.", QUOTE(at));
    }
}

static void find_reserved_name(Parser *p)
{
    const Token *at = p->at;
    const int *connectives =
        KINDS(TK_AND, TK_OR, TK_AS, TK_BY, TK_GENERATE, TK_INTO, TK_USING, TK_IF, TK_THROUGH,
              TK_PARALLEL, TK_DISTINCT, TK_FLATTEN, TK_NOT, TK_IS);
    const int *after_new_name = KINDS(TK_ASSIGN, TK_COLON);
    if (is_among(at->kind, after_new_name) && at[-1].keyword &&
        (at[-1].kind == TK_GROUP || !is_among(at[-1].kind, unreserved)) &&
        (at->kind == TK_COLON || at[-2].kind == TK_SEMICOLON || at[-2].kind == TK_LBRACE))
        at--;
    else if (!at->keyword || !grammar_accepts(p, TK_NAME) ||
             (is_among(at->kind, connectives) && !is_among(at[1].kind, after_new_name)))
        return;
    error_script(p->err, at->span, "\"%.*s\" is a reserved word, so it cannot be a name",
                 QUOTE(at));
    error_hint(p->err, "Choose another name, such as \"%.*s_\".", QUOTE(at));
}

/* Spellings from other languages, with the Pig Latin for them. A row applies only if the grammar
 * would accept the token kind `when` here; 0 means always. */
static const struct {
    const char *word;
    int when;
    const char *hint;
} habits[] = {
    { "=", TK_EQ, "Write == to compare. A single = only names a relation." },
    { "===", TK_EQ, "Write == to compare." },
    { "==", TK_ASSIGN, "Write a single = to name a relation." },
    { "<>", 0, "Write != for \"not equal\"." },
    { "=>", TK_GE, "Write >= for \"at least\"." },
    { "&&", 0, "Write AND." },
    { "&", 0, "Write AND." },
    { "||", 0, "Write OR for a condition, or CONCAT(a, b) to join texts." },
    { "|", 0, "Write OR." },
    { "!", 0, "Write NOT." },
    { "//", 0, "A comment starts with -- or stands between /* and */." },
    { "#", TK_DEFINE, "A comment starts with -- or stands between /* and */." },
    { "%", TK_DEFINE, "The directives are %declare and %default." },
    { "::", 0, "Only a name can follow ::, with no blank on either side." },
    { "\u00a0", 0, "This is a no-break space, as web pages have. Type a plain one." },
    { "[", TK_DOT, "Write m#'key' for a map's value, and t.$0 for a tuple's field." },
    { "*", TK_POSITION, "Write FLATTEN(t) for all the fields of a tuple." },
    { "WHERE", TK_BY, "Write BY, as in FILTER sales BY amount > 0." },
    { "WHERE", 0, "Filter in a statement of its own: b = FILTER a BY condition;" },
    { "HAVING", 0, "Compute the aggregate in a FOREACH, then FILTER the result." },
    { "ON", 0, "Each relation has its own key: JOIN a BY x, b BY y." },
    { "FROM", 0, "The relation comes first: FOREACH a GENERATE x, y." },
    { "TO", TK_INTO, "Write INTO." },
    { "LIKE", 0, "Write MATCHES, with a regular expression for the whole text: x MATCHES 'a.*'." },
    { "BETWEEN", 0, "Write x >= low AND x <= high." },
    { "INNER", TK_LEFT, "A JOIN is inner unless it says otherwise: leave the word out." },
    { "OUTER", TK_LEFT, "Write LEFT OUTER, RIGHT OUTER or FULL OUTER." },
    { "LEFT", TK_COMMA, "The side follows the first key: JOIN a BY x LEFT, b BY y." },
    { "RIGHT", TK_COMMA, "The side follows the first key: JOIN a BY x RIGHT, b BY y." },
    { "FULL", TK_COMMA, "The side follows the first key: JOIN a BY x FULL, b BY y." },
    { "LEFT", TK_LOAD, "The side follows the first key: JOIN a BY x LEFT, b BY y." },
    { "JOIN", TK_OUTER, "A comma comes before the second input: JOIN a BY x LEFT, b BY y." },
    { ":", TK_DOT, "A prefix takes two colons, as in a::x, and a cast is written (int)x." },
    { "-", TK_ASSIGN, "A name holds only letters, digits and _." },
    { ".", TK_PARTITION, "This takes a whole relation. Pick its fields first, with a FOREACH." },
    { "BY", TK_PARTITION, "This takes a whole relation. Pick its fields first, with a FOREACH." },
    { "ALL", TK_CASE, "Write GROUP a ALL, without BY." },
    { "ALL", TK_ONSCHEMA, "UNION keeps all rows as it is: leave the word out." },
    { "BY", TK_AT, "Name the relation before BY, as in ORDER sales BY amount." },
    { "LIMIT", TK_SEMICOLON, "LIMIT is a statement of its own: b = LIMIT a 10;" },
    { "USING", TK_PARALLEL, "USING comes before AS, PARTITION BY and PARALLEL." },
    { "DISTINCT", TK_CASE, "Use a block: FOREACH g { d = DISTINCT a.x; GENERATE COUNT(d); }" },
    { "FLATTEN", TK_CASE, "FLATTEN stands only around a whole item of GENERATE." },
    { "AS", TK_RP, "A cast is written (int)x, and AS stands only after a whole item of GENERATE." },
    { "}", TK_GENERATE, "A block ends with a GENERATE." },
};

static void find_habit(Parser *p)
{
    if (p->at[1].kind == TK_ASSIGN && p->at->keyword)
        return;
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        if (token_is(p->at, habits[i].word) &&
            (!habits[i].when || grammar_accepts(p, habits[i].when))) {
            advise(p, habits[i].hint);
            return;
        }
    }
}

static void find_unknown_type(Parser *p)
{
    static const char *const foreign[][2] = {
        { "string", "chararray" }, { "text", "chararray" },     { "varchar", "chararray" },
        { "char", "chararray" },   { "str", "chararray" },      { "integer", "int" },
        { "short", "int" },        { "bigint", "long" },        { "bool", "boolean" },
        { "real", "double" },      { "number", "double" },      { "decimal", "bigdecimal" },
        { "date", "datetime" },    { "timestamp", "datetime" }, { "bytes", "bytearray" },
    };
    /* A cast to an unknown type reads as a field in parentheses, until the operand comes. */
    const Token *at = p->at;
    if (at - p->tokens > 3 && at[-1].kind == TK_RP && at[-3].kind == TK_LP &&
        is_among(at[-4].kind, KINDS(TK_GENERATE, TK_COMMA, TK_BY, TK_LP)) &&
        is_among(at->kind, KINDS(TK_NAME, TK_POSITION)))
        at -= 2;
    else if (!grammar_accepts(p, TK_TYPE) || grammar_accepts(p, TK_NAME))
        return;
    if (at->kind != TK_NAME)
        return;
    Suggestion near = { .typed = guarded_text(p->arena, at->text, at->length) };
    for (size_t i = 0; script_keyword(i); i++) {
        if (keyword_kind(i) == TK_TYPE)
            suggestion_offer(&near, script_keyword(i));
    }
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        near.best = token_is(at, foreign[i][0]) ? foreign[i][1] : near.best;
    error_script(p->err, at->span, "there is no type \"%.*s\"", QUOTE(at));
    error_detail(p->err, "The types are boolean, int, long, float, double, biginteger, bigdecimal, "
                         "datetime, chararray, bytearray, tuple, bag and map.");
    if (near.best)
        error_hint(p->err, "Did you mean %s?", near.best);
}

/* A word that should start an operation reads as an alias or a macro, until the next token. */
static void find_unknown_operation(Parser *p)
{
    const Token *at = p->at - 1;
    if (at->kind != TK_NAME || p->at->kind == TK_DOT || stands_in_block(p))
        return;
    bool is_first = at[-1].ends_statement;
    if (!is_first && !(at[-1].kind == TK_ASSIGN && grammar_accepts(p, TK_SEMICOLON)))
        return;
    if (is_first && is_among(p->at->kind, operations)) {
        advise(p, "Write = between the new relation's name and its operation.");
        return;
    }
    if (!is_first && token_command(at)) {
        error_script(p->err, at->span, "%.*s has no result to assign", QUOTE(at));
        return;
    }
    Suggestion near = { .typed = guarded_text(p->arena, at->text, at->length) };
    for (size_t i = 0; script_keyword(i); i++) {
        if (is_among(keyword_kind(i), operations))
            suggestion_offer(&near, script_keyword(i));
    }
    for (size_t i = 0; is_first && script_command(i); i++)
        suggestion_offer(&near, script_command(i));
    error_script(p->err, at->span, "there is no %s \"%.*s\"",
                 is_first ? "statement or command" : "operation", QUOTE(at));
    if (token_is(at, "SELECT"))
        error_hint(
            p->err,
            "Choose columns with FOREACH a GENERATE x, y, and rows with FILTER a BY condition.");
    if (token_is(at, "SORT"))
        error_hint(p->err, "Write ORDER a BY x.");
    if (near.best)
        error_hint(p->err, "Did you mean %s?", near.best);
}

static void find_misspelt_keyword(Parser *p)
{
    if (p->at->kind != TK_NAME)
        return;
    Suggestion near = { .typed = guarded_text(p->arena, p->at->text, p->at->length) };
    for (size_t i = 0; script_keyword(i); i++) {
        if (grammar_accepts(p, keyword_kind(i)))
            suggestion_offer(&near, script_keyword(i));
    }
    if (near.best)
        advise(p, guarded_printf(p->arena, "Did you mean %s?", near.best));
}

static void find_omission(Parser *p)
{
    const Token *at = p->at;
    bool is_operand = is_among(at->kind, KINDS(TK_NAME, TK_POSITION, TK_GROUP, TK_STRING, TK_INT));
    if (at[-1].kind == TK_COMMA && is_among(at->kind, KINDS(TK_SEMICOLON, TK_RP)))
        advise(p, "Remove the last comma.");
    else if (grammar_accepts(p, TK_BY) && at[-2].kind == TK_COMMA)
        advise(p, "Several keys stand in parentheses: BY (x, y). Each relation has its own BY.");
    else if (grammar_accepts(p, TK_BY) && at[-2].kind == TK_JOIN)
        advise(p, "Each relation has its own key: JOIN a BY x, b BY y.");
    else if (at->kind == TK_DOT && at[-1].kind == TK_NAME && at[-2].kind == TK_ASSIGN)
        advise(p, "Pick fields with a FOREACH: b = FOREACH a GENERATE x;");
    else if (at[-1].kind == TK_IN && !grammar_accepts(p, TK_AS) && grammar_accepts(p, TK_LP))
        advise(p, "IN takes a list in parentheses. To look among a relation's rows, JOIN with it.");
    else if (at->kind == TK_LP && at[-1].kind == TK_NAME &&
             is_among(at[-2].kind, nested_operations) && stands_in_block(p))
        advise(p, "Name the function's result first: w = TOKENIZE(line); d = DISTINCT w;");
    else if (is_among(at->kind, KINDS(TK_LT, TK_LE, TK_GT, TK_GE, TK_EQ)) &&
             grammar_accepts(p, TK_AND))
        advise(p, "Comparisons do not chain: write low < x AND x < high.");
    else if (grammar_accepts(p, TK_STRING) && !grammar_accepts(p, TK_NAME) &&
             at->kind != TK_SEMICOLON)
        advise(p, "Put it in single quotes.");
    else if (at->kind == TK_TYPE && grammar_accepts(p, TK_COLON))
        advise(p, "Write a colon between a name and its type, as in age:int.");
    else if (is_operand && grammar_accepts(p, TK_COMMA) && grammar_accepts(p, TK_AS))
        advise(p, "Write a comma between two items, or AS before a new name.");
}

/* If the error lies in text that a parameter supplied, says so: the quoted line shows only $name.
 */
static void mention_substitution(Parser *p)
{
    Span span = p->err->where;
    if (!span.source || span.length < 2 || p->at->length == 0 || p->at->text[0] == '$' ||
        span.source != p->at->span.source || span.offset != p->at->span.offset)
        return;
    const char *written = span.source->text + span.offset;
    if (written[0] == '$')
        error_detail(p->err, "That comes from the value of %.*s, which is put in as plain text.",
                     text_excerpt(written, span.length), written);
}

bool parser_explain_mistake(Parser *p)
{
    static void (*const diagnoses[])(Parser *) = {
        find_unclosed,
        find_mistake_in_query,
        find_wrong_quotes,
        find_hadoop_job,
        find_missing_semicolon,
        find_habit,
        find_misplaced_operation,
        find_reserved_name,
        find_unclosed_bracket,
        find_unknown_type,
        find_unknown_operation,
        find_misspelt_keyword,
        find_omission,
        report_unexpected,
    };
    if (!p->at->kind)
        p->at--; /* Point at the last semicolon, which the unclosed block has swallowed. */
    for (size_t i = 0; !error_failed(p->err); i++)
        diagnoses[i](p);
    mention_substitution(p);
    return false;
}
