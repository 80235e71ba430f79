#include "support.h"
#include "value/schema.h"

/* The schema as DESCRIBE shows it, or the message. */
static const char *described(const char *text)
{
    Context *context = test_context();
    Field schema;
    if (!schema_parse(text, &context->arena, &schema, &context->error))
        return context->error.message;
    context->scratch.length = 0;
    schema_print(&context->scratch, &schema);
    return buffer_text(&context->scratch);
}

static const char *const schemas[][2] = {
    { "", "{}" },
    { "a, INT, int:long, j::k", "{a: bytearray,int,int: long,j::k: bytearray}" },
    { "a:int, b:bag{t:(x, y:map[long])}", "{a: int,b: {t: (x: bytearray,y: map[long])}}" },
    { " ( a : int,\n b ) ", "{a: int,b: bytearray}" },
    { "(a:int), b", "{(a: int),b: bytearray}" },
    { "{a: int,p: (u: int)}", "{a: int,p: (u: int)}" },
    { "{(double)}", "{{(double)}}" },
    { "b:bag{T(a)}, c:{x:int}", "{b: {T: (a: bytearray)},c: {(x: int)}}" },
    { "t:tuple, u:(), b:{}, m:[], n:map[{(int)}]",
      "{t: (),u: (),b: {()},m: map[],n: map[{(int)}]}" },
    { "a:integer", "the schema \"a:integer\" has \"integer\" where a type should be" },
    { "a:(x", "the schema \"a:(x\" ends where \",\" or \")\" should be" },
    { "a,", "the schema \"a,\" ends where a field should be" },
    { "a b", "the schema \"a b\" has \"b\" where \",\" should be" },
    { "m:map[a,b]", "the schema \"m:map[a,b]\" has \",b]\" where \"]\" should be" },
};

START_TEST(schemas_are_read_and_described)
{
    ck_assert_str_eq(described(schemas[_i][0]), schemas[_i][1]);
}
END_TEST

START_TEST(a_schema_past_the_deepest_value_is_refused)
{
    static char text[100000];
    memset(text, '(', sizeof text - 1);
    ck_assert_str_eq(described(text), "a schema is nested more than 200 levels deep");
}
END_TEST

static Field field(const char *text)
{
    Field result;
    ck_assert(field_parse(text, &test_context()->arena, &result, &test_context()->error));
    return result;
}

START_TEST(types_agree_whatever_the_names)
{
    Field fields[] = { field("a:{t:(x:int)}"), field("{(int)}"), field("{(long)}"), field("{()}") };
    ck_assert(field_same_type(&fields[0], &fields[1]));
    ck_assert(!field_same_type(&fields[1], &fields[2]));
    ck_assert(!field_same_type(&fields[1], &fields[3]));
}
END_TEST

START_TEST(the_common_type_is_the_wider)
{
    ck_assert_int_eq(type_common(TR_LONG, TR_FLOAT), TR_FLOAT);
    ck_assert_int_eq(type_common(TR_BIGDECIMAL, TR_INT), TR_BIGDECIMAL);
    ck_assert_int_eq(type_common(TR_BYTEARRAY, TR_DATETIME), TR_DATETIME);
    ck_assert_int_eq(type_common(TR_INT, TR_CHARARRAY), TR_NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, schemas_are_read_and_described, 0, COUNT_OF(schemas));
    tcase_add_test(tests, a_schema_past_the_deepest_value_is_refused);
    tcase_add_test(tests, types_agree_whatever_the_names);
    tcase_add_test(tests, the_common_type_is_the_wider);
}
