#include "format/text/lines.h"
#include "support.h"

#include <stdlib.h>

enum {
    LONGEST = 700
};

static size_t random_text(char *text)
{
    static const char *const alphabets[] = { "ab,\r\n", "abcdefghijklmnopqrstuvwxyz\xac\x8a,,\n",
                                             "\r\n", ",,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,\r" };
    const char *alphabet = alphabets[test_random(COUNT_OF(alphabets))];
    size_t length = 1 + test_random(LONGEST);
    for (size_t i = 0; i < LONGEST + BUFFER_SLACK; i++)
        text[i] = alphabet[test_random(strlen(alphabet))];
    text[length - 1] = test_random(2) ? '\n' : '\r';
    return length;
}

/* Checks one line byte by byte, and returns where the next starts. */
static size_t check_line(const LineIndex *index, size_t line, const char *text, size_t length,
                         char delimiter)
{
    size_t field = index->firsts[line];
    size_t at = index->starts[line];
    for (; text[at] != '\n' && text[at] != '\r'; at++) {
        if (text[at] == delimiter)
            ck_assert_uint_eq(index->ends[field++], at);
    }
    ck_assert_uint_eq(index->ends[field++], at);
    ck_assert_uint_eq(index->firsts[line + 1], field);
    return at + 1 + (text[at] == '\r' && at + 1 < length && text[at + 1] == '\n');
}

START_TEST(every_kernel_finds_what_a_plain_loop_finds)
{
    LineIndex *index = calloc(1, sizeof *index);
    for (int round = 0; round < 600; round++) {
        char text[LONGEST + BUFFER_SLACK];
        size_t length = random_text(text);
        char delimiter = test_random(4) ? ',' : '\n';
        size_t most = 1 + test_random(test_random(2) ? 5 : BATCH_ROWS);
        SimdLevel simd = (SimdLevel)test_random(simd_best() + 1);
        size_t lines = 0;
        for (size_t at = 0; at < length; at += index->starts[index->lines]) {
            ck_assert(lines_index(index, text + at, length - at, delimiter, most, simd));
            ck_assert(index->lines >= 1 && index->lines <= most);
            for (size_t line = 0; line < index->lines; line++)
                ck_assert_uint_eq(index->starts[line + 1],
                                  check_line(index, line, text + at, length - at, delimiter));
            lines += index->lines;
        }
        ck_assert_uint_eq(lines_count_ends(text, length), lines);
    }
    lines_free(index);
    free(index);
}
END_TEST

START_TEST(one_line_may_have_any_number_of_fields)
{
    const size_t fields = 300000;
    char *text = calloc(fields + BUFFER_SLACK, 1);
    LineIndex *index = calloc(1, sizeof *index);
    memset(text, ',', fields - 1);
    text[fields - 1] = '\n';
    ck_assert(lines_index(index, text, fields, ',', BATCH_ROWS, simd_best()));
    ck_assert_uint_eq(index->lines, 1);
    ck_assert_uint_eq(lines_field_count(index, 0), fields);
    lines_free(index);
    free(index);
    free(text);
}
END_TEST

START_TEST(a_return_in_the_last_byte_is_not_yet_a_line_end)
{
    static const struct {
        const char *text;
        size_t first;
        size_t last;
    } cases[] = {
        { "ab\r", 0, 0 },      { "ab\r\n", 4, 4 }, { "a\rb\r", 2, 2 }, { "a\r\r\nb", 2, 4 },
        { "\na\rb\rc", 1, 5 }, { "\r\r", 1, 1 },   { "", 0, 0 },       { "a\nb\r\n\r", 2, 5 },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_uint_eq(lines_first_end(cases[i].text, strlen(cases[i].text)), cases[i].first);
        ck_assert_uint_eq(lines_last_end(cases[i].text, strlen(cases[i].text)), cases[i].last);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_kernel_finds_what_a_plain_loop_finds);
    tcase_add_test(tests, one_line_may_have_any_number_of_fields);
    tcase_add_test(tests, a_return_in_the_last_byte_is_not_yet_a_line_end);
}
