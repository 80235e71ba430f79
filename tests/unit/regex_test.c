/* Java's regular expressions, where PCRE2 would read them otherwise. */
#include "function/regex/regex.h"
#include "support.h"

typedef struct Example {
    const char *pattern;
    const char *marked; /* The text, with <> around each match. */
} Example;

static const Example examples[] = {
    { "ab", "<ab>a<ab>" },
    { "", "<>a<>é<>" },
    { "a*", "<>b<aa><>c<>" },
    { "|a", "<>a<>a<>" },
    { ".*", "<ab><>" },
    { ".", "<a>\n\r\xC2\x85\xE2\x80\xA8<\v><😀>" },
    { "(?s).", "<\n><\r>" },
    { "(?d).", "\n<\r>" },
    { "a$", "a\n<a>\r\n" },
    { "$", "a<>\r\n<>" },
    { "(?m)$", "a<>\r\nb<>\rc<>" },
    { "(?m)^", "<>a\r\n<>b\r<>c\n" },
    { "^a", "<a>\na" },
    { "a\\Z", "<a>\n" },
    { "a\\z", "a\n" },
    { "\\s\\S", "\r<\nx>" },
    { "\\R", "<\r\n><\n>" },
    { "\\bé\\w*", "<éa> céb" },
    { "\\Bb", "b é<b>" },
    { "(?i)é[a-c]k", "<éBK> Ébk éb\xE2\x84\xAA" },
    { "(?iu)é[à-â]", "<ÉÁ>" },
    { "(?i)[^a]", "aA<b>" },
    { "(a(?i)b)c", "<aBc> aBC" },
    { "(?i:a)(?-i)b", "<Ab> AB" },
    { "(?i)(a)\\1", "<aA>" },
    { "(a)\\11", "<aa1>" },
    { "(?<x>.)\\k<x>", "a<bb>" },
    { "(?x) a \\  b # comment\n c", "<a bc>" },
    { "\\Q.*[\\E+", "a<.*[[>" },
    { "\\Qa|b", "a <a|b>" },
    { "[\\Q]-\\E]", "<]><->a" },
    { "[]a]", "<]><a>b" },
    { "[a-]", "<a><->b" },
    { "[\\w-.]", "<a><-><.>," },
    { "[[:alpha:]]", "<:><a>b" },
    { "[a-c[x-z]]", "<a>m<y>" },
    { "[a-z&&[^aeiou]]+", "a<bc>e" },
    { "[a-z&&def]", "a<d>" },
    { "[a-z&&[^a]&&[^b]]", "ab<c>" },
    { "[^\\P{Alpha}x]", "<a>x1" },
    { "[\\P{Alpha}x]", "a<x><1>" },
    { "\\p{Punct}", "<[><\\><_><~>a¿" },
    { "\\pL\\p{IsDigit}", "<é٣>" },
    { "\\p{IsGreek}", "<α>a" },
    { "\\p{InCyrillic}", "<ж>a" },
    { "\\p{InCJKUnifiedIdeographs}", "<猫>a" },
    { "\\p{javaUpperCase}", "<É>é" },
    { "\\p{javaWhitespace}", "< >\xC2\xA0" },
    { "\\w+", "<caf>é" },
    { "(?U)\\w+", "<café>" },
    { "\\u00e9\\x41\\0101\\x{1F600}\\cA\\t", "<éAA😀\x01\t>" },
    { "\\uD83D\\uDE00", "<😀>" },
    { "[\\uD800-\\uDFFF]", "😀" },
    { "a{2}?b++", "a<aabb>" },
    { "(?<=\\G..)", "ab<>cd<>e" },
    { "(?<=a\\s{0,2}=)\\d", "a=<1> a  =<2> a   =3" },
    { "(?<!(Mr|Mrs))\\.", "Mr. Mrs. Ms<.>" },
    { "(?<=^é{1,2})\\S", "é<é><é>é" },
    { "(?<=a\\d{0,2})\\d", "a<1><2><3>4" },
    { "(?<=(?<x>a|bb?))-\\k<x>", "a<-a> bb<-b>b a-b" },
    { "(?<=(?<!x{1,2})ab?)c", "xac a<c> xxabc ab<c>" },
    { "(?<=\\b[\\D]?a\\R?)b", "a\r\n<b> xa<b> xxab" },
    { "(?<=[\\D])b", "1b a<b>" },
    { "(?<=\\R)b", "b\r\n<b>\n<b>" },
    { "(?<=a.{0,500})b", "b a <b>" },
    { "(?<=(^)?a)b", "b a<b>" },
    { "(?<=[a-c&&[^b]])x", "bx c<x>" },
    { "}]", "<}]>" },
    { "c.f.$", "\xFF <caf\xE9>" },
    { "[^\\x00-\\x7F]", "a<\xE9>b<é>" },
};

static void mark_matches(Regex *regex, Value text, Buffer *out)
{
    Error *err = &test_context()->error;
    const char *rest = text.as.text;
    ck_assert(regex_start(regex, text, err));
    while (regex_next(regex, err)) {
        Value match = regex_group(regex, 0);
        buffer_printf(out, "%.*s<%.*s>", (int)(match.as.text - rest), rest, (int)match.length,
                      match.as.text);
        rest = match.as.text + match.length;
    }
    buffer_add_text(out, rest);
    ck_assert(!error_failed(err));
}

static Regex *compile(const char *pattern, RegexUse use)
{
    return regex_new(value_text(pattern, strlen(pattern)), use, &test_context()->error);
}

START_TEST(finds_what_java_finds)
{
    const Example *example = &examples[_i];
    Regex *regex = compile(example->pattern, REGEX_FIND);
    ck_assert_msg(regex, "%s", test_context()->error.message);
    char text[64] = "";
    size_t length = 0;
    for (const char *at = example->marked; *at; at++) {
        if (*at != '<' && *at != '>')
            text[length++] = *at;
    }
    Buffer marked = { 0 };
    mark_matches(regex, value_text(text, length), &marked);
    ck_assert_str_eq(buffer_text(&marked), example->marked);
    buffer_free(&marked);
    regex_free(regex);
}
END_TEST

static const char *const malformed[] = {
    "(",         ")",         "[",    "[a", "[a-",      "[]",   "[b-a]",     "*",
    "(*ACCEPT)", "a|+",       "{",    "a{", "a{2,1}",   "\\",   "\\y",       "\\x4",
    "\\u12",     "\\p{Nope}", "\\p{", "(?", "(?P<a>b)", "(?R)", "(?<a b>c)", "[\\b]",
};

START_TEST(refuses_what_java_refuses)
{
    ck_assert_msg(!compile(malformed[_i], REGEX_FIND), "%s", malformed[_i]);
    ck_assert_int_eq(test_context()->error.kind, ERROR_SCRIPT);
}
END_TEST

static bool matches_whole(const char *pattern, const char *text, size_t length)
{
    Error *err = &test_context()->error;
    Regex *regex = compile(pattern, REGEX_WHOLE);
    ck_assert(regex && regex_start(regex, value_text(text, length), err));
    bool matched = regex_next(regex, err);
    regex_free(regex);
    return matched;
}

START_TEST(a_whole_match_tries_every_alternative)
{
    ck_assert(matches_whole("a|ab", "ab", 2));
    ck_assert(!matches_whole("a|b", "ab", 2));
    ck_assert(!matches_whole("a", "a\n", 2));
    ck_assert(matches_whole("a.b", "a\0b", 3));
}
END_TEST

START_TEST(backtracks_deeper_than_the_first_stack)
{
    static char text[50000];
    memset(text, 'a', sizeof text);
    ck_assert(matches_whole("(a|b)*", text, sizeof text));
}
END_TEST

START_TEST(too_much_work_is_an_error)
{
    char text[64];
    memset(text, 'a', sizeof text);
    text[sizeof text - 1] = '!';
    ck_assert(!matches_whole("(a+)+", text, sizeof text));
    ck_assert_ptr_nonnull(strstr(test_context()->error.message, "too much work"));
}
END_TEST

START_TEST(deep_nesting_is_refused)
{
    static char pattern[100000];
    memset(pattern, "(["[_i], sizeof pattern - 1);
    ck_assert_ptr_null(compile(pattern, REGEX_FIND));
    ck_assert_int_eq(test_context()->error.kind, ERROR_RUN);
}
END_TEST

/* No pattern may crash the translator, or reach PCRE2 as something that it cannot parse. */
START_TEST(any_pattern_gets_a_verdict)
{
    static const char *const pieces[] = { "a",  "é",    "[",    "]",    "^",   "-", "&&",
                                          "(",  ")",    "(?i)", "|",    "*",   "?", "{1}",
                                          "\\", "\\Q",  "\\E",  "\\W",  "\\b", "$", "\\P{L}",
                                          ".",  "(?x)", " ",    "\xFF", "(?=" };
    for (int round = 0; round < 5000; round++) {
        Buffer pattern = { 0 };
        for (uint64_t count = test_random(9); count > 0; count--)
            buffer_add_text(&pattern, pieces[test_random(COUNT_OF(pieces))]);
        Error *err = &test_context()->error;
        Regex *regex = compile(buffer_text(&pattern), REGEX_FIND);
        ck_assert_msg(regex || err->kind == ERROR_SCRIPT, "%s", err->message);
        error_clear(err);
        regex_free(regex);
        buffer_free(&pattern);
    }
}
END_TEST

static void add_random(Buffer *out, const char *const *pieces, size_t piece_count)
{
    for (uint64_t count = test_random(6); count > 0; count--)
        buffer_add_text(out, pieces[test_random(piece_count)]);
}

START_TEST(a_test_agrees_with_a_whole_match)
{
    static const char *const pieces[] = { ".*",  ".*",   ".*",     ".*?",   ".*+",  "a",
                                          "b",   "(?i)", "|",      "(a|B)", "^",    "$",
                                          "\\G", "\\.*", "(?<!a)", "a*",    "(.*)", "\\Q.*" };
    static const char *const letters[] = { "a", "a", "b", "b", "B", ".", "\n" };
    Error *err = &test_context()->error;
    for (int round = 0; round < 2000; round++) {
        Buffer pattern = { 0 };
        add_random(&pattern, pieces, COUNT_OF(pieces));
        Regex *test = compile(buffer_text(&pattern), REGEX_TEST);
        Regex *whole = compile(buffer_text(&pattern), REGEX_WHOLE);
        ck_assert_msg(test && whole, "%s", err->message);
        for (int i = 0; i < 30; i++) {
            Buffer text = { 0 };
            add_random(&text, letters, COUNT_OF(letters));
            Value value = value_text(text.bytes, text.length);
            ck_assert_msg(regex_test(test, value, err) == regex_test(whole, value, err), "%s on %s",
                          buffer_text(&pattern), buffer_text(&text));
            buffer_free(&text);
        }
        regex_free(test);
        regex_free(whole);
        buffer_free(&pattern);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, finds_what_java_finds, 0, COUNT_OF(examples));
    tcase_add_loop_test(tests, refuses_what_java_refuses, 0, COUNT_OF(malformed));
    tcase_add_test(tests, a_whole_match_tries_every_alternative);
    tcase_add_test(tests, backtracks_deeper_than_the_first_stack);
    tcase_add_test(tests, too_much_work_is_an_error);
    tcase_add_loop_test(tests, deep_nesting_is_refused, 0, 2);
    tcase_add_test(tests, a_test_agrees_with_a_whole_match);
    tcase_add_test(tests, any_pattern_gets_a_verdict);
}
