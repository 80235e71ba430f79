/* The keywords and the commands. */
#include "base/bytes.h"
#include "syntax/lexer.h"
#include "syntax/script.h"

static const struct {
    const char *word;
    int kind;
} keywords[] = {
    { "ALL", TK_ALL },
    { "AND", TK_AND },
    { "AS", TK_AS },
    { "ASC", TK_ASC },
    { "ASSERT", TK_ASSERT },
    { "BAG", TK_BAG },
    { "BIGDECIMAL", TK_TYPE },
    { "BIGINTEGER", TK_TYPE },
    { "BOOLEAN", TK_TYPE },
    { "BY", TK_BY },
    { "BYTEARRAY", TK_TYPE },
    { "CACHE", TK_CACHE },
    { "CASE", TK_CASE },
    { "CHARARRAY", TK_TYPE },
    { "COGROUP", TK_COGROUP },
    { "CROSS", TK_CROSS },
    { "CUBE", TK_CUBE },
    { "DATETIME", TK_TYPE },
    { "DEFINE", TK_DEFINE },
    { "DENSE", TK_DENSE },
    { "DESC", TK_DESC },
    { "DISTINCT", TK_DISTINCT },
    { "DOUBLE", TK_TYPE },
    { "ELSE", TK_ELSE },
    { "END", TK_END },
    { "EQ", TK_EQ },
    { "FALSE", TK_BOOLEAN },
    { "FILTER", TK_FILTER },
    { "FLATTEN", TK_FLATTEN },
    { "FLOAT", TK_TYPE },
    { "FOREACH", TK_FOREACH },
    { "FULL", TK_FULL },
    { "GENERATE", TK_GENERATE },
    { "GROUP", TK_GROUP },
    { "GT", TK_GT },
    { "GTE", TK_GE },
    { "IF", TK_IF },
    { "IMPORT", TK_IMPORT },
    { "IN", TK_IN },
    { "INNER", TK_INNER },
    { "INPUT", TK_INPUT },
    { "INT", TK_TYPE },
    { "INTO", TK_INTO },
    { "INVOKE", TK_INVOKE },
    { "IS", TK_IS },
    { "JOIN", TK_JOIN },
    { "LEFT", TK_LEFT },
    { "LIMIT", TK_LIMIT },
    { "LOAD", TK_LOAD },
    { "LONG", TK_TYPE },
    { "LT", TK_LT },
    { "LTE", TK_LE },
    { "MAP", TK_MAP },
    { "MAPREDUCE", TK_MAPREDUCE },
    { "MATCHES", TK_MATCHES },
    { "NATIVE", TK_MAPREDUCE },
    { "NEQ", TK_NE },
    { "NOT", TK_NOT },
    { "NULL", TK_NULL },
    { "ONSCHEMA", TK_ONSCHEMA },
    { "OR", TK_OR },
    { "ORDER", TK_ORDER },
    { "OTHERWISE", TK_OTHERWISE },
    { "OUTER", TK_OUTER },
    { "OUTPUT", TK_OUTPUT },
    { "PARALLEL", TK_PARALLEL },
    { "PARTITION", TK_PARTITION },
    { "RANK", TK_RANK },
    { "REGISTER", TK_REGISTER },
    { "RETURNS", TK_RETURNS },
    { "RIGHT", TK_RIGHT },
    { "ROLLUP", TK_ROLLUP },
    { "SAMPLE", TK_SAMPLE },
    { "SHIP", TK_SHIP },
    { "SPLIT", TK_SPLIT },
    { "STDERR", TK_STDERR },
    { "STDIN", TK_STDIN },
    { "STDOUT", TK_STDOUT },
    { "STORE", TK_STORE },
    { "STREAM", TK_STREAM },
    { "THEN", TK_THEN },
    { "THROUGH", TK_THROUGH },
    { "TRUE", TK_BOOLEAN },
    { "TUPLE", TK_TUPLE },
    { "UNION", TK_UNION },
    { "USING", TK_USING },
    { "VOID", TK_VOID },
    { "WHEN", TK_WHEN },
};

static const char *const commands[] = {
    "aliases",     "cat",  "cd",       "clear",     "copyFromLocal",
    "copyToLocal", "cp",   "describe", "dump",      "exec",
    "explain",     "fs",   "help",     "history",   "illustrate",
    "kill",        "ls",   "mkdir",    "mv",        "plot",
    "pwd",         "quit", "rm",       "rmf",       "run",
    "set",         "sh",   "show",     "summarize",
};

static const struct {
    const char *word;
    const char *command;
} shorthands[] = {
    { "\\d", "dump" },       { "\\de", "describe" }, { "\\e", "explain" },
    { "\\i", "illustrate" }, { "\\q", "quit" },      { "exit", "quit" },
};

const char *script_keyword(size_t index)
{
    return index < COUNT_OF(keywords) ? keywords[index].word : NULL;
}

int keyword_kind(size_t index)
{
    return keywords[index].kind;
}

const char *script_command(size_t index)
{
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

bool token_is(const Token *token, const char *word)
{
    for (size_t i = 0; i < token->length; i++) {
        if (ascii_lower(token->text[i]) != ascii_lower(word[i]))
            return false;
    }
    return word[token->length] == '\0';
}

void token_find_keyword(Token *token)
{
    for (size_t i = 0; i < COUNT_OF(keywords) && !token->keyword; i++) {
        if (token_is(token, keywords[i].word)) {
            token->kind = keywords[i].kind;
            token->keyword = true;
        }
    }
}

const char *token_command(const Token *token)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (token_is(token, commands[i]))
            return commands[i];
    }
    for (size_t i = 0; i < COUNT_OF(shorthands); i++) {
        if (token_is(token, shorthands[i].word))
            return shorthands[i].command;
    }
    return NULL;
}
