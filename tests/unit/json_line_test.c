#include "storage/formats/json_line.h"
#include "support.h"

#define PICK(list) ((list)[test_random(COUNT_OF(list))])

static const char *const blanks[] = { "", "", "", " ", "\t " };
static const char *const keys[] = {
    "\"a\"", "\"b\"", "\"\"", "\"a long key, with: marks\"", "\"caf\xc3\xa9\"", "\"\\u0061\""
};
static const char *const values[] = {
    "0",
    "-0.0",
    "12",
    "1.50",
    "1E+3",
    "true",
    "false",
    "null",
    "\"\"",
    "\"x\"",
    "\"null\"",
    "\"{[\"",
    "\"more than eight bytes\"",
    "\"a\\nb\"",
    "[]",
    "[1, \"a\", {}]",
    "{\"k\":[2]}",
    "\"\\ud83d\\ude00\"",
    "\"\xe6\x97\xa5\"",
};

static Value random_line(Buffer *line)
{
    static const char damage[] = "{}[]\",:\\ 01-+.eEtn\t\x01x";
    line->length = 0;
    buffer_printf(line, "%s{", PICK(blanks));
    for (size_t i = 0, count = test_random(5); i < count; i++) {
        buffer_printf(line, "%s%s", i ? "," : "", PICK(blanks));
        buffer_printf(line, "%s", PICK(keys));
        buffer_printf(line, "%s:", PICK(blanks));
        buffer_printf(line, "%s", PICK(blanks));
        buffer_printf(line, "%s", PICK(values));
    }
    buffer_printf(line, "}%s", PICK(blanks));
    size_t place = test_random(line->length);
    if (test_random(2) && !(line->bytes[place] & 0x80))
        line->bytes[place] = damage[test_random(sizeof damage - 1)];
    if (test_random(20) == 0)
        line->length = place;
    buffer_add_byte(line, '\n');
    memset(line->bytes + line->length, '"', BUFFER_SLACK);
    return value_bytes(TR_BYTEARRAY, line->bytes, line->length - 1);
}

static void collect(void *object, Value key, Value value)
{
    json_object_setn_new(object, key.as.text, key.length,
                         value.type == TR_NULL ? json_null()
                                               : json_stringn(value.as.text, value.length));
}

START_TEST(the_fast_path_agrees_with_jansson)
{
    Buffer text = { 0 };
    JsonLine line = { 0 };
    size_t flat_lines = 0;
    for (int round = 0; round < 40000; round++) {
        Value record = random_line(&text);
        json_t *fast = json_object();
        if (json_line_read_flat(record, collect, fast)) {
            flat_lines++;
            json_t *slow = json_object();
            json_t *outline = json_line_parse(&line, record, test_context());
            ck_assert_ptr_nonnull(outline);
            for (void *at = json_object_iter(outline); at; at = json_object_iter_next(outline, at))
                collect(slow, json_line_key(&line, json_object_iter_key(at), test_context()),
                        json_line_text(&line, json_object_iter_value(at), test_context()));
            ck_assert_msg(json_equal(fast, slow), "%.*s", (int)record.length, record.as.text);
            json_decref(slow);
        }
        json_decref(fast);
    }
    ck_assert_uint_gt(flat_lines, 3000);
    json_line_free(&line);
    buffer_free(&text);
}
END_TEST

START_TEST(the_outline_is_valid_exactly_when_the_line_is)
{
    Buffer text = { 0 };
    JsonLine line = { 0 };
    for (int round = 0; round < 40000; round++) {
        Value record = random_line(&text);
        json_error_t error;
        json_t *plain = json_loadb(record.as.text, record.length,
                                   JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);
        bool parsed = json_line_parse(&line, record, test_context()) != NULL;
        /* Trotter takes half a surrogate pair, and a number of any size. */
        bool lenient = !plain && (strstr(error.text, "invalid Unicode") ||
                                  json_error_code(&error) == json_error_numeric_overflow);
        ck_assert_msg(lenient || parsed == json_is_object(plain), "%.*s", (int)record.length,
                      record.as.text);
        json_decref(plain);
    }
    json_line_free(&line);
    buffer_free(&text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_fast_path_agrees_with_jansson);
    tcase_add_test(tests, the_outline_is_valid_exactly_when_the_line_is);
}
