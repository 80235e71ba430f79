/* A line that declares fields, then a text, which is cast to each of them. */
#include "support.h"

#include "value/cast.h"

void fuzz_one(Context *context, Input input)
{
    Input declared = input_take(context, &input, '\n');
    Field schema;
    if (!schema_parse_bytes(declared.bytes, declared.length, &context->arena, &schema,
                            &context->error))
        return;
    /* Text from a file has a Buffer's slack after it. */
    Buffer text = { 0 };
    buffer_add(&text, input.bytes, input.length);
    Value untyped = value_bytes(TR_BYTEARRAY, text.bytes, text.length);
    for (size_t i = 0; i < schema.count; i++) {
        const Field *field = &schema.fields[i];
        Value value = value_cast(context, untyped, field, NOWHERE);
        require(value.type == TR_NULL || value.type == field->type, "a cast gives its type");
        use_value(value);
    }
    buffer_free(&text);
}
