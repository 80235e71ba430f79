/* The text of a schema, as loaders and functions declare it. */
#include "support.h"

void fuzz_one(Context *context, Input input)
{
    Field schema;
    if (!schema_parse_bytes(input.bytes, input.length, &context->arena, &schema, &context->error)) {
        require(context_failed(context), "a refusal has a message");
        return;
    }
    schema_print(&context->scratch, &schema);
    require(field_same_type(&schema, &schema), "a type is the same as itself");
}
