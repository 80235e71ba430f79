#include "common/json.h"
#include "support.h"

#include <jansson.h>
#include <stdlib.h>

#define PICK(list) ((list)[test_random(COUNT_OF(list))])

static const char *const blanks[] = { "", "", "", " ", "\r\n " };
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
    "\"null\"",
    "\"{[\"",
    "\"more than eight bytes\"",
    "\"a\\n\\\\\\\"\\/\\b\\f\\r\\tb\\u00E9\\u0000\"",
    "[]",
    "[1, \"a\", {}]",
    "{\"k\":[2]}",
    "\"\\ud83d\\ude00\"",
    "\"\xe6\x97\xa5\"",
};

static void random_text(Buffer *text)
{
    static const char damage[] = "{}[]\",:\\ 01-+.eEtnx";
    text->length = 0;
    buffer_printf(text, "%s{", PICK(blanks));
    for (size_t i = 0, count = test_random(5); i < count; i++) {
        buffer_printf(text, "%s%s", i ? "," : "", PICK(blanks));
        buffer_printf(text, "%s", PICK(keys));
        buffer_printf(text, "%s:", PICK(blanks));
        buffer_printf(text, "%s", PICK(blanks));
        buffer_printf(text, "%s", PICK(values));
    }
    buffer_printf(text, "}%s", PICK(blanks));
    size_t place = test_random(text->length);
    if (test_random(2) && !(text->bytes[place] & 0x80))
        text->bytes[place] = damage[test_random(sizeof damage - 1)];
    if (test_random(20) == 0)
        text->length = place;
}

static json_t *tree_of(JsonParser *parser, const JsonToken *token)
{
    size_t length = token->length;
    if (token->kind == JSON_KIND_STRING)
        return json_stringn(token->text, length);
    if (token->kind == JSON_KIND_ESCAPED) {
        const char *text = json_unescape(parser, token, &length);
        return json_stringn(text, length);
    }
    if (token->kind != JSON_KIND_ARRAY && token->kind != JSON_KIND_OBJECT)
        return json_loadb(token->text, length, JSON_DECODE_ANY, NULL);
    json_t *tree = token->kind == JSON_KIND_ARRAY ? json_array() : json_object();
    const JsonToken *at = token + 1;
    for (size_t i = 0; i < token->count; i++, at = json_after(at)) {
        json_t *first = tree_of(parser, at);
        if (token->kind == JSON_KIND_ARRAY)
            json_array_append(tree, first);
        else
            json_object_set_new(tree, json_string_value(first), tree_of(parser, ++at));
        json_decref(first);
    }
    ck_assert(at == json_after(token));
    return tree;
}

/* Trotter takes half a surrogate pair, raw control characters and a number of any size. */
static bool is_forgiven(const json_error_t *error)
{
    return strstr(error->text, "invalid Unicode") || strstr(error->text, "control character") ||
           strstr(error->text, "unexpected newline") ||
           json_error_code(error) == json_error_numeric_overflow ||
           json_error_code(error) == json_error_null_byte_in_key;
}

START_TEST(the_parser_agrees_with_jansson)
{
    Buffer text = { 0 };
    JsonParser parser = { 0 };
    size_t sound = 0;
    for (int round = 0; round < 20000; round++) {
        random_text(&text);
        /* With no slack after it, reading past the end is noticed. */
        char *exact = memcpy(malloc(size_max(text.length, 1)), text.bytes, text.length);
        json_error_t error;
        json_t *expected = json_loadb(exact, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
        bool parsed = json_parse(&parser, exact, text.length) == JSON_PARSED &&
                      parser.rest == exact + text.length;
        json_t *tree = parsed && expected ? tree_of(&parser, parser.tokens) : NULL;
        if (expected ? !json_equal(tree, expected) : parsed && !is_forgiven(&error))
            ck_abort_msg("%.*s", (int)text.length, exact);
        sound += tree != NULL;
        json_decref(tree);
        json_decref(expected);
        free(exact);
    }
    ck_assert_uint_gt(sound, 8000);
    json_parser_free(&parser);
    buffer_free(&text);
}
END_TEST

START_TEST(depth_is_bounded)
{
    char text[2 * DEEPEST_JSON + 2];
    memset(text, '[', DEEPEST_JSON + 1);
    memset(text + DEEPEST_JSON + 1, ']', DEEPEST_JSON + 1);
    JsonParser parser = { 0 };
    ck_assert_int_eq(json_parse(&parser, text + 1, sizeof text - 2), JSON_PARSED);
    ck_assert_int_eq(json_parse(&parser, text, sizeof text), JSON_TOO_DEEP);
    json_parser_free(&parser);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_parser_agrees_with_jansson);
    tcase_add_test(tests, depth_is_bounded);
}
