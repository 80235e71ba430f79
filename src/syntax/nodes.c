#include "syntax/scan.h"
#include "syntax/tree.h"

#include <unistr.h>

void refuse_depth(Parser *p, Span where)
{
    error_script(p->err, where, "this nests deeper than the limit of %d levels", SYNTAX_MAX_DEPTH);
    error_hint(p->err, "Split it into several statements.");
}

AstNode *node_new(Parser *p, AstKind kind, Span span)
{
    AstNode *node = GUARDED_NEW(p->arena, AstNode);
    *node = (AstNode){ .kind = kind, .depth = 1, .span = span };
    return node;
}

AstNode *node_add(Parser *p, AstNode *node, AstNode *item)
{
    GUARDED_PUSH(p->arena, node->items, node->count, item);
    if (!item)
        return node;
    node->span = span_join(node->span, item->span);
    if (item->depth >= node->depth)
        node->depth = item->depth + 1;
    if (node->depth > SYNTAX_MAX_DEPTH)
        refuse_depth(p, node->span);
    return node;
}

AstNode *node_wrap(Parser *p, AstKind kind, AstNode *item)
{
    return node_add(p, node_new(p, kind, item->span), item);
}

AstNode *node_pair(Parser *p, AstKind kind, AstNode *first, AstNode *second)
{
    return node_add(p, node_wrap(p, kind, first), second);
}

AstNode *node_list(Parser *p, AstNode *first)
{
    return first ? node_wrap(p, AST_TUPLE, first) : node_new(p, AST_TUPLE, p->at->span);
}

AstNode *node_append(Parser *p, AstNode *node, const AstNode *list)
{
    for (size_t i = 0; i < list->count; i++)
        node_add(p, node, list->items[i]);
    return node;
}

AstNode *node_between(AstNode *node, const Token *first, const Token *last)
{
    node->span = span_join(first->span, last->span);
    return node;
}

AstList node_items(const AstNode *list)
{
    return list ? (AstList){ list->items, list->count } : (AstList){ 0 };
}

static AstNode *with_text(Parser *p, AstNode *node, const char *text, size_t length)
{
    node->text = guarded_text(p->arena, text, length);
    node->length = length;
    return node;
}

AstNode *node_word(Parser *p, AstKind kind, Token *token)
{
    token->node = with_text(p, node_new(p, kind, token->span), token->text, token->length);
    return token->node;
}

AstNode *node_keyword(Parser *p, AstKind kind, const Token *token)
{
    char *text = guarded_text(p->arena, token->text, token->length);
    for (char *at = text; *at; at++)
        *at = ascii_lower(*at);
    AstNode *node = node_new(p, kind, token->span);
    node->text = text;
    node->length = token->length;
    return node;
}

AstNode *node_constant(Parser *p, const Token *token)
{
    static const struct {
        int token;
        AstKind kind;
        size_t suffix;
    } constants[] = {
        { TK_NULL, AST_NULL, 0 },
        { TK_BOOLEAN, AST_BOOLEAN, 0 },
        { TK_INT, AST_INT, 0 },
        { TK_LONG, AST_LONG, 1 },
        { TK_FLOAT, AST_FLOAT, 1 },
        { TK_DOUBLE, AST_DOUBLE, 0 },
        { TK_BIGINTEGER, AST_BIGINTEGER, 2 },
        { TK_BIGDECIMAL, AST_BIGDECIMAL, 2 },
    };
    size_t i = 0;
    while (constants[i].token != token->kind)
        i++;
    Token bare = *token;
    bare.length -= constants[i].suffix;
    AstNode *node = node_keyword(p, constants[i].kind, &bare);
    node->literal = true;
    return node;
}

AstNode *node_position(Parser *p, const Token *token)
{
    return with_text(p, node_new(p, AST_POSITION, token->span), token->text + 1, token->length - 1);
}

/* The code unit that \uXXXX at `at` spells, or -1. */
static long unicode_escape(const char *at)
{
    static const char digits[] = "0123456789abcdef";
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    long unit = 0;
    for (size_t i = 2; i < 6; i++) {
        const char *digit = at[i] ? strchr(digits, ascii_lower(at[i])) : NULL;
        if (!digit)
            return -1;
        unit = unit * 16 + (digit - digits);
    }
    return unit;
}

/* Decodes the escape at `at` onto `*out`, and returns its length, or 0 if it is none. */
static size_t decode_escape(const char *at, char **out)
{
    static const char letters[] = "ntrbf\\'\"`";
    static const char meanings[] = "\n\t\r\b\f\\'\"`";
    const char *letter = strchr(letters, at[1]);
    if (letter) {
        *(*out)++ = meanings[letter - letters];
        return 2;
    }
    long first = unicode_escape(at);
    if (first < 0)
        return 0;
    long second = unicode_escape(at + 6);
    uint16_t units[2] = { (uint16_t)first, (uint16_t)second };
    ucs4_t character;
    int used = u16_mbtoucr(&character, units, second < 0 ? 1 : 2);
    if (used < 0) { /* Half of a surrogate pair, which Java writes as a question mark. */
        character = '?';
        used = 1;
    }
    *out += u8_uctomb((uint8_t *)*out, character, 4);
    return 6 * (size_t)used;
}

static void refuse_escape(Parser *p, const Token *token, const char *at)
{
    Span where = token->span;
    if (where.length == token->length) /* No parameter has moved it. */
        where = (Span){ where.source, where.offset + (uint32_t)(at - token->text), 2 };
    int length = 1 + u8_strmblen((const uint8_t *)at + 1);
    length = length > 2 ? length : 2;
    error_script(p->err, where, "a string cannot hold the escape %.*s", length, at);
    error_detail(p->err, "The escapes are \\n \\t \\r \\b \\f \\' \\\\ and \\uXXXX.");
    error_hint(p->err, "Double the backslash, in a regular expression too: \\%.*s.", length, at);
}

AstNode *node_string(Parser *p, const Token *token)
{
    AstNode *node = node_new(p, AST_STRING, token->span);
    node->literal = true;
    const char *end = token->text + token->length;
    bool bare = token->kind == TK_WORD && (scan_token(token->text, &end) == TK_UNCLOSED ||
                                           end != token->text + token->length ||
                                           (*token->text != '\'' && *token->text != '"'));
    node->empty_part =
        text_empty_part(p->text, token->text + !bare, token->text + token->length - !bare);
    if (bare)
        return with_text(p, node, token->text, token->length);

    char *out = guarded_alloc(p->arena, token->length);
    node->text = out;
    for (const char *at = token->text + 1; at < end - 1;) {
        size_t used = *at == '\\' ? decode_escape(at, &out) : 0;
        /* A command's own escapes pass through, and so does \x for a delimiter or a pattern. */
        if (*at == '\\' && !used && token->kind == TK_STRING && at[1] != 'x')
            refuse_escape(p, token, at);
        if (!used)
            *out++ = *at++;
        at += used;
    }
    *out = '\0';
    node->length = (size_t)(out - node->text);
    return node;
}

/* The body is parsed afresh, so a string keeps all its escapes but those of its own quotes. */
AstNode *node_macro_argument(Parser *p, Token *token)
{
    if (token->kind != TK_STRING)
        return node_word(p, AST_NAME, token);
    AstNode *node = node_new(p, AST_STRING, token->span);
    char *text = guarded_zeroed(p->arena, token->length, 1);
    for (size_t i = 1; i + 1 < token->length; i++) {
        node->length -= token->text[i] == '\'';
        text[node->length++] = token->text[i];
    }
    node->text = text;
    node->empty_part = text_empty_part(p->text, token->text + 1, token->text + token->length - 1);
    return node;
}

AstNode *node_prefix(Parser *p, AstKind kind, const Token *sign, AstNode *operand)
{
    AstNode *node = with_text(p, node_new(p, kind, sign->span), sign->text, sign->length);
    return node_add(p, node, operand);
}

AstNode *node_signed(Parser *p, const Token *sign, AstNode *number)
{
    number->text = guarded_printf(p->arena, "-%s", number->text);
    number->length++;
    number->literal = false;
    number->span = span_join(sign->span, number->span);
    return number;
}

AstNode *node_negate(Parser *p, const Token *sign, AstNode *operand)
{
    if (operand->kind >= AST_INT && operand->kind <= AST_BIGDECIMAL && operand->literal)
        return node_signed(p, sign, operand);
    return node_prefix(p, AST_NEGATE, sign, operand);
}

AstNode *node_postfix(Parser *p, AstKind kind, AstNode *operand, const Token *sign,
                      const Token *last)
{
    AstNode *node = with_text(p, node_wrap(p, kind, operand), sign->text, sign->length);
    node->span = span_join(node->span, last->span);
    return node;
}

AstNode *node_infix(Parser *p, AstKind kind, AstNode *left, const Token *sign, AstNode *right)
{
    bool chained = left->kind == kind && (kind == AST_AND || kind == AST_OR);
    return node_add(p, chained ? left : node_postfix(p, kind, left, sign, sign), right);
}

AstNode *node_range(Parser *p, AstNode *first, const Token *dots, AstNode *last)
{
    AstNode *node = node_new(p, AST_RANGE, first ? span_join(first->span, dots->span) : dots->span);
    return node_add(p, node_add(p, node, first), last);
}

AstNode *node_brackets(Parser *p, AstKind kind, const Token *open, AstNode *list,
                       const Token *close)
{
    AstNode *node = node_between(list ? list : node_list(p, NULL), open, close);
    node->literal = kind == AST_TUPLE || kind == AST_BAG || kind == AST_MAP_CONSTANT;
    for (size_t i = 0; i < node->count; i++)
        node->literal &= node->items[i] && node->items[i]->literal;
    node->kind = kind == AST_MAP_CONSTANT && !node->literal ? AST_MAP : kind;
    return node;
}

static bool is_tuple_when_alone(const AstNode *node)
{
    if (node->kind == AST_BIGINTEGER || node->kind == AST_BIGDECIMAL)
        return false; /* Apache Pig makes this exception. */
    return node->literal || node->kind == AST_STAR || node->kind == AST_RANGE;
}

AstNode *node_parentheses(Parser *p, const Token *open, AstNode *list, const Token *close)
{
    AstNode *only = list->count == 1 ? list->items[0] : NULL;
    if (!only || is_tuple_when_alone(only))
        return node_brackets(p, AST_TUPLE, open, list, close);
    return only->count > 0 ? node_between(only, open, close) : only;
}

/* Spells a.b.c into `out`, if that is not NULL, and returns its length; 0 for any other form. */
static size_t spell_callee(const AstNode *node, char *out)
{
    size_t start = 0;
    if (node->kind == AST_PROJECT && node->count == 2) {
        start = spell_callee(node->items[0], out);
        if (start == 0)
            return 0;
        if (out)
            out[start] = '.';
        start++;
        node = node->items[1];
    }
    if (node->kind != AST_NAME)
        return 0;
    if (out)
        memcpy(out + start, node->text, node->length);
    return start + node->length;
}

AstNode *node_call(Parser *p, AstNode *callee, const AstNode *arguments, const Token *close)
{
    AstNode *node =
        node_new(p, AST_CALL, close ? span_join(callee->span, close->span) : callee->span);
    node->length = spell_callee(callee, NULL);
    char *name = guarded_zeroed(p->arena, node->length + 1, 1);
    if (node->length > 0)
        spell_callee(callee, name);
    else
        error_script(p->err, callee->span, "arguments follow this, but it names no function");
    node->text = name;
    return arguments ? node_append(p, node, arguments) : node;
}

AstNode *node_invoke(Parser *p, const Token *keyword, AstNode *object, const AstNode *call)
{
    AstNode *node = node_new(p, AST_CALL, span_join(keyword->span, call->span));
    const char *dot = object ? strrchr(call->text, '.') : NULL;
    node->text = guarded_printf(p->arena, "INVOKE&%s", dot ? dot + 1 : call->text);
    node->length = strlen(node->text);
    if (object)
        node_add(p, node, object);
    return node_append(p, node, call);
}

AstNode *node_named(Parser *p, AstKind kind, Token *name, AstNode *item)
{
    AstNode *node = node_word(p, kind, name);
    node_add(p, node, item)->span = name->span;
    return node;
}

AstNode *node_project(Parser *p, AstNode *operand, const AstNode *members)
{
    AstNode *node = node_append(p, node_wrap(p, AST_PROJECT, operand), members);
    node->span = span_join(node->span, members->span);
    return node;
}

AstNode *node_clause(Parser *p, const Token *keyword, const AstNode *list)
{
    AstNode *node = node_keyword(p, AST_CLAUSE, keyword);
    return list ? node_append(p, node, list) : node;
}
