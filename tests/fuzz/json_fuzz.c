/* A file. It is parsed whole, in memory with no slack, and then loaded by JsonLoader. */
#include "support.h"

#include "common/json.h"

static void parse_whole(Input input)
{
    JsonParser parser = { 0 };
    bool parsed = json_parse(&parser, input.bytes, input.length) == JSON_PARSED;
    for (size_t i = 0; parsed && i < parser.tokens->span; i++) {
        const JsonToken *token = &parser.tokens[i];
        require(token->text >= input.bytes && token->text + token->length <= parser.rest,
                "a token lies inside the text");
        size_t length = 0;
        if (token->kind == JSON_KIND_ESCAPED)
            json_unescape(&parser, token, &length);
        require(length <= token->length, "a string does not grow as it is unescaped");
    }
    json_parser_free(&parser);
}

void fuzz_one(Context *context, Input input)
{
    static const char *const schema[] = {
        "id:int, firstName, t:(x:int, y), b:{(u:chararray, v:())}, m:map[(k:long)], n:map[]"
    };
    parse_whole(input);
    input_load(context, input, shared_registry(trotter_plugin()),
               (Callee){ "JsonLoader", schema, .option_count = COUNT_OF(schema) });
    require(context->error.kind != ERROR_SCRIPT, "the loader takes its schema");
}
