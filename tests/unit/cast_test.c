#include "printed.h"
#include "value/bag.h"

/* A type, a text, what it loads as, and whether that is counted as bad data. */
static const struct {
    const char *type;
    const char *text;
    const char *result;
    bool warns;
} loads[] = {
    { "int", "", "null", false },
    { "int", " +007 ", "7", false },
    { "int", "-2147483648.9", "-2147483648", false },
    { "int", "2147483648", "null", true },
    { "int", "NaN", "null", true },
    { "int", "5L", "null", true },
    { "int", "-", "null", true },
    { "int", " ", "null", true },
    { "long", " 999888123L  ", "999888123", false },
    { "long", "+9007199254740993", "9007199254740993", false },
    { "long", "9223372036854775808", "null", true },
    { "long", "-9223372036854775809", "null", true },
    { "double", ".", "null", true },
    { "double", "1.2.3", "null", true },
    { "double", "1e", "null", true },
    { "double", "+-1", "null", true },
    { "double", "-0x1.1", "null", true },
    { "double", "0x1.8p1", "3.0", false },
    { "double", "1e99999999999999999999", "Infinity", false },
    { "double", "-0.001e-999", "-0.0", false },
    { "float", "1e39f", "Infinity", false },
    { "boolean", "tRUE", "true", false },
    { "boolean", "1", "null", true },
    { "chararray", "", "", false },
    { "biginteger", "-000", "0", false },
    { "biginteger", "1e3", "null", true },
    { "bigdecimal", "+1.50e3", "1.50E+3", false },
    { "bigdecimal", "0.0000001", "1E-7", false },
    { "bigdecimal", "1e999999999", "null", true },
    { "datetime", "2016-02-30", "null", true },
    { "(int, int)", "(1)", "(1,)", false },
    { "(int, int)", "(1,2,(3,4))", "(1,2)", false },
    { "(int, int)", "(1,x)", "(1,)", true },
    { "(int, int)", "(1,2", "null", true },
    { "(chararray, int)", "(f(a,b),2)", "(f(a,b),2)", false },
    { "(chararray, int)", "(smile :),2)", "(smile :),2)", false },
    { "(int, int)", "\"(1,2)\"", "(1,2)", true },
    { "()", "(a,(1,{(2,3)}))", "(a,(1,{(2,3)}))", false },
    { "()", "(a,(1,{(2,3}))", "null", true },
    { "{(int, int)}", " { (1) , (2,3,4) } ", "{(1,),(2,3)}", false },
    { "{(chararray)}", "{(oh :( no),(b)}", "{(oh :( no),(b)}", false },
    { "{(a, b)}", "{(a,b}", "null", true },
    { "map[int]", "[a#1,b#2,a#3,c#]", "[a#3,b#2,c#]", false },
    { "map[map[int]]", "[r#[s#5.5],t#u]", "[r#[s#5],t#]", true },
    { "map[]", "[]", "[]", false },
    { "map[]", "[#]", "null", true },
    { "map[]", "[ab]", "null", true },
    { "map[]", "[a#)", "null", true },
};

START_TEST(text_loads_as_each_type)
{
    ck_assert_str_eq(printed(loaded_as(loads[_i].type, loads[_i].text)), loads[_i].result);
    ck_assert_int_eq(test_context()->warnings.count, loads[_i].warns);
    ck_assert(!context_failed(test_context()));
}
END_TEST

/* A type, a value of it, another type, and the result. */
static const char *const conversions[][4] = {
    { "long", "4294967297", "int", "null" },
    { "long", "16777217", "float", "1.6777216E7" },
    { "double", "-1e20", "int", "-2147483648" },
    { "double", "1e20", "long", "9223372036854775807" },
    { "double", "NaN", "long", "0" },
    { "double", "1e7", "bigdecimal", "1.0E+7" },
    { "double", "-1.5e21", "biginteger", "-1500000000000000000000" },
    { "double", "Infinity", "bigdecimal", "null" },
    { "float", "0.1", "double", "0.10000000149011612" },
    { "boolean", "false", "double", "0.0" },
    { "int", "-3", "boolean", "true" },
    { "bigdecimal", "0e-9", "boolean", "false" },
    { "bigdecimal", "-1.29e1", "int", "-12" },
    { "bigdecimal", "1e99", "long", "null" },
    { "bigdecimal", "-0.9", "biginteger", "0" },
    { "biginteger", "18446744073709551619", "long", "null" },
    { "chararray", "12L", "long", "null" },
    { "datetime", "1970-01-01T01:00:01+01:00", "long", "1000" },
    { "{(int, map[])}", "{(1,[a#b])}", "chararray", "{(1,[a#b])}" },
    { "(int)", "(1)", "int", "null" },
    { "int", "1", "(int)", "null" },
    { "(int, int)", "(1,2)", "(double, chararray)", "(1.0,2)" },
    { "(int, int)", "(1,2)", "(int, int, int)", "null" },
    { "{(int, int)}", "{(1,2)}", "{(double)}", "{(1.0)}" },
};

START_TEST(values_convert_between_types)
{
    const char *const *row = conversions[_i];
    ck_assert_str_eq(printed(cast_to(row[2], loaded_as(row[0], row[1]))), row[3]);
}
END_TEST

static bool allowed(const char *from, const char *to)
{
    Context *context = test_context();
    Field fields[2];
    ck_assert(field_parse(from, &context->arena, &fields[0], &context->error));
    ck_assert(field_parse(to, &context->arena, &fields[1], &context->error));
    return cast_is_allowed(&fields[0], &fields[1]);
}

START_TEST(scripts_may_write_only_some_casts)
{
    ck_assert(allowed("bytearray", "{(datetime)}"));
    ck_assert(allowed("boolean", "bigdecimal"));
    ck_assert(allowed("{()}", "{(int)}"));
    ck_assert(allowed("map[int]", "map[chararray]"));
    ck_assert(!allowed("int", "bytearray"));
    ck_assert(!allowed("chararray", "datetime"));
    ck_assert(!allowed("datetime", "chararray"));
    ck_assert(!allowed("(int)", "(int, int)"));
    ck_assert(!allowed("((int))", "(int)"));
}
END_TEST

START_TEST(a_value_that_has_the_type_is_not_copied)
{
    const char *type = "{(int, map[(long)])}";
    Value bag = loaded_as(type, "{(1,[a#(2)]),(,)}");
    ck_assert_ptr_eq(cast_to(type, bag).as.bag, bag.as.bag);
}
END_TEST

START_TEST(a_large_bag_is_read_and_cast_in_little_memory)
{
    enum {
        TUPLES = 300000
    };
    Buffer text = { 0 };
    for (int i = 0; i < TUPLES; i++)
        buffer_printf(&text, "%c(%d)", i ? ',' : '{', i);
    buffer_add_byte(&text, '}');
    Value bag = cast_to("{(chararray)}", loaded_as("{(int)}", buffer_text(&text)));
    ck_assert_uint_gt(test_context()->spilled, 0);
    ck_assert_uint_lt(arena_used(&test_context()->arena), 2 * MIB);
    ck_assert_uint_eq(bag_size(bag), TUPLES);
    ck_assert(strcmp(printed(bag), buffer_text(&text)) == 0);
    buffer_free(&text);
}
END_TEST

static Type nested_type(size_t depth)
{
    char text[2 * (DEEPEST_VALUE + 1)];
    memset(text, '(', depth);
    memset(text + depth, ')', depth);
    return cast_to("()", loaded(text, 2 * depth)).type;
}

START_TEST(text_past_the_deepest_value_is_refused)
{
    ck_assert_int_eq(nested_type(DEEPEST_VALUE), TR_TUPLE);
    ck_assert_int_eq(nested_type(DEEPEST_VALUE + 1), TR_NULL);
}
END_TEST

START_TEST(any_jumble_gives_its_type_or_null)
{
    static const char *const types[] = { "(int, {(a, map[])})", "{()}", "map[(int, chararray)]" };
    static const Type tags[] = { TR_TUPLE, TR_BAG, TR_MAP };
    for (size_t i = 0; i < 30000; i++) {
        char text[16];
        size_t length = test_random(sizeof text);
        for (size_t at = 0; at < length; at++)
            text[at] = "(){}[],#1 "[test_random(10)];
        Type type = cast_to(types[i % 3], loaded(text, length)).type;
        ck_assert(type == TR_NULL || type == tags[i % 3]);
    }
    ck_assert(!context_failed(test_context()));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, text_loads_as_each_type, 0, COUNT_OF(loads));
    tcase_add_loop_test(tests, values_convert_between_types, 0, COUNT_OF(conversions));
    tcase_add_test(tests, scripts_may_write_only_some_casts);
    tcase_add_test(tests, a_value_that_has_the_type_is_not_copied);
    tcase_add_test(tests, a_large_bag_is_read_and_cast_in_little_memory);
    tcase_add_test(tests, text_past_the_deepest_value_is_refused);
    tcase_add_test(tests, any_jumble_gives_its_type_or_null);
}
