/* writing.c - spelling a query's terms in Pig Latin, and binding the statements made of them. */
#include "plan/query/query.h"

#include "syntax/script.h"
#include "value/number/number.h"
#include "value/reader.h"

const char *query_append(Query *query, const char *list, const char *separator, const char *item)
{
    return list ? query_printf(query, "%s%s%s", list, separator, item) : item;
}

/* ---- Terms ---- */

const char *query_field_name(Query *query, const char *spelling)
{
    char *plain = query_printf(query, "c%s", spelling);
    char *end = plain + 1;
    for (const char *at = spelling; *at; at++) {
        if (ascii_is_digit(*at) || ascii_is_letter(*at) || *at == '_' || *at & 0x80)
            *end++ = *at;
        else if (end > plain + 1 && end[-1] != '_' && at[strspn(at, "?!*-")])
            *end++ = '_';
    }
    *end = '\0';
    const char *name = ascii_is_digit(plain[1]) ? plain : plain + 1;
    if (!script_is_field_name(name))
        name = query_printf(query, "%s_", name);
    name = script_is_field_name(name) ? name : "value";
    const char *unique = name;
    for (size_t repeat = 2; table_put(&query->fields, NULL, unique)->number++; repeat++)
        unique = query_printf(query, "%s_%zu", name, repeat);
    return unique;
}

size_t variable_number(const Query *query, const AstNode *variable)
{
    return table_get(&query->numbers, NULL, variable->text).number - 1;
}

bool part_has(const Query *query, const PartialResult *part, const AstNode *term)
{
    return term->kind != AST_VARIABLE || part->has[variable_number(query, term)];
}

static const char *string_text(Query *query, const AstNode *string)
{
    char *text = guarded_alloc(query->binder->scratch, strlen("\\u0000") * string->length + 3);
    char *end = stpcpy(text, "'");
    for (size_t i = 0; i < string->length; i++) {
        unsigned char byte = (unsigned char)string->text[i];
        if (byte == '\\' || byte == '\'')
            *end++ = '\\';
        if (byte < ' ' || byte == 0x7F)
            end += snprintf(end, sizeof "\\u0000", "\\u%04X", byte);
        else
            *end++ = (char)byte;
    }
    stpcpy(end, "'");
    return text;
}

const char *term_text(Query *query, const AstNode *term)
{
    if (term->kind == AST_VARIABLE)
        return query->variables[variable_number(query, term)].field;
    if (term->kind == AST_STRING)
        return string_text(query, term);
    if (term->kind == AST_NULL)
        return "null";
    if (term->kind == AST_STAR || term->kind == AST_VECTOR)
        error_script(query->binder->err, term->span, "a variable or a constant is needed here");
    /* Pig Latin wants an L after a number that is too large for an int. */
    int64_t whole = 0;
    bool is_long = term->kind == AST_NUMBER && !term->text[strspn(term->text, "-0123456789")] &&
                   number_parse_long(term->text, term->length, &whole) && whole != (int32_t)whole;
    return query_printf(query, "%s%s", term->text ? term->text : "", is_long ? "L" : "");
}

const char *term_equals(Query *query, const char *text, const AstNode *term)
{
    return term->kind == AST_NULL ? query_printf(query, "%s IS NULL", text)
                                  : query_printf(query, "%s == %s", text, term_text(query, term));
}

/* ---- Statements ---- */

const Relation *query_relation(const Query *query, const char *alias)
{
    return table_get(&query->environment.relations.meanings, NULL, alias).item;
}

/* NULL after a mistake. */
static Relation *bind_text(Query *query, Span where, const char *alias, const char *operation)
{
    return query_failed(query)
               ? NULL
               : bind_written(query->binder, &query->environment, where, alias, operation);
}

const char *query_emit(Query *query, Span where, const char *operation)
{
    const char *stem = query->binder->alias ? query->binder->alias : "query";
    const char *alias;
    do
        alias = query_printf(query, "%s_%zu", stem, ++query->names_made);
    while (query_relation(query, alias) || table_get(&query->fields, NULL, alias).number);
    table_put(&query->environment.relations.meanings, NULL, alias)->item =
        bind_text(query, where, alias, operation);
    buffer_printf(query->script, "%s = %s;\n", alias, operation);
    return alias;
}

void query_filter(Query *query, PartialResult *part, Span where, const char *condition)
{
    if (condition)
        part->alias = query_emit(query, where,
                                 query_printf(query, "FILTER %s BY %s", part->alias, condition));
}

Field query_type_in(Query *query, const char *alias, Span where, const char *body)
{
    const Relation *trial =
        bind_text(query, where, "trial", query_printf(query, "FOREACH %s %s", alias, body));
    return trial ? trial->plan->schema.fields[0] : field_of(TR_BYTEARRAY);
}

Field query_type_of(Query *query, const char *alias, Span where, const char *expression)
{
    return query_type_in(query, alias, where, query_printf(query, "GENERATE %s", expression));
}
