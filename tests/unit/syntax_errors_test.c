/* What a mistake is called and where it is shown, and the limits on a script's size. */
#include "syntax_support.h"

/* A script with ^ at the place that must be shown, and words of the explanation. */
static const char *const mistakes[][2] = {
    { "b = FILTER a ^WHERE x;", "Write BY" },
    { "b = FILTER a BY x ^= 1;", "==" },
    { "b = FILTER a BY x ^<> 1;", "!=" },
    { "b = FILTER a BY 1 < x ^< 3;", "do not chain" },
    { "b = FILTER a BY x == ^\"y\";", "Write 'y'" },
    { "b = FILTER a BY x MATCHES 'a^\\d';", "\\\\d" },
    { "b = ^SELECT x FROM a;", "FOREACH" },
    { "b = ^FILTR a BY x;", "Did you mean FILTER?" },
    { "^dumb a;", "Did you mean dump?" },
    { "b ^LIMIT a 1;", "Write =" },
    { "b = FOREACH a ^GENERAT x;", "Did you mean GENERATE?" },
    { "^output = LOAD 'f';", "reserved" },
    { "^order = LOAD 'f';", "reserved" },
    { "b = FOREACH a GENERATE x AS ^dense;", "reserved" },
    { "a = LOAD 'f'^\nb = LIMIT a 1;", "\";\"" },
    { "a = LOAD 'f'^\r\nSTORE a INTO 'g';", "\";\"" },
    { "a = LOAD ^‘f’;", "typographic" },
    { "a = LOAD ^f;", "single quotes" },
    { "a = LOAD ^'f;\nb = LOAD 'g';", "no closing quote" },
    { "a = LOAD 'f' USING L(^',);\nb = LOAD 'g';", "no closing quote" },
    { "a = STREAM b THROUGH ^`cat;", "back quote" },
    { "^/* a = LOAD 'f';", "never closed" },
    { "b = FOREACH a GENERATE SUM^(x;", "never closed" },
    { "b = FOREACH a ^{ GENERATE x;", "never closed" },
    { "b = FOREACH a GENERATE SUM(x)^);", "closes nothing" },
    { "a = LOAD 'f' AS (x:^string);", "Did you mean chararray?" },
    { "b = FOREACH a GENERATE (^flaot)x;", "Did you mean FLOAT?" },
    { "a = LOAD 'f' AS (x ^int);", "colon" },
    { "a = LOAD 'f' AS (x,^);", "last comma" },
    { "b = FOREACH a GENERATE x ^y;", "AS before" },
    { "b = FOREACH a GENERATE ^m#'k'(x);", "names no function" },
    { "b = GROUP a BY x, y^;", "BY (x, y)" },
    { "b = JOIN a^, c ON x == y;", "its own key" },
    { "b = JOIN a BY x LEFT, c BY x, ^d BY x;", "exactly two" },
    { "b = FOREACH a { c = ^GROUP d BY x; GENERATE c; }", "inside a FOREACH block" },
    { "b = FOREACH a { ^FILTER d BY x; GENERATE c; }", "needs a name" },
    { "b = FOREACH a { c = DISTINCT F^(x); GENERATE c; }", "result first" },
    { "b = JOIN a BY x LEFT ^JOIN c BY x;", "A comma comes" },
    { "b = FOREACH j GENERATE a^:x;", "two colons" },
    { "b = FILTER a BY x IN ^c;", "JOIN with it" },
    { "b = ^SPLIT a INTO c IF x, d IF y;", "no result" },
    { "SPLIT a INTO ^b IF x;", "two branches" },
    { "SPLIT a INTO ^b OTHERWISE, c IF x;", "last branch" },
    { "b = ^MAPREDUCE 'j.jar' STORE a INTO 'f' LOAD 'g';", "Hadoop job" },
    { "REGISTER f.py USING jython ^f", "USING python AS" },
    { "b = LIMIT a^", "cut short: expected an expression" },
    { "^%default x", "a name, a blank and a value" },
    { "%declare x ^'y", "never closed" },
    { "%declare x ^`false`", "the command failed" },
    { "%default day 1\na = LOAD 'in/^$dya';", "Did you mean $day?" },
    { "%default p 'a long path'\na = LOAD '$p\\$' ^AZ (x);", "\"AZ\"" },
    { "%default c 'x = 1'\nb = FILTER a BY ^$c;", "==" },
    { "b = ^m(a);", "no macro" },
    { "DEFINE m(r) RETURNS s ^{ $s = LIMIT $r 1;", "never closed" },
    { "DEFINE m(r, ^r) RETURNS void { }", "twice" },
    { "DEFINE m() RETURNS void { } DEFINE ^m() RETURNS void { }", "defined twice" },
    { "DEFINE m(r) RETURNS void { } ^m();", "takes 1 argument" },
    { "DEFINE m() RETURNS void { } a = ^m();", "returns 0 relations" },
    { "DEFINE m() RETURNS ^s { s = LOAD 'f'; } s = m();", "never assigns" },
    { "DEFINE m(r) RETURNS s { $s = LIMIT ^r 1; } b = m(a);", "write $r" },
    { "DEFINE m(r) RETURNS void { ^DUMP $r; } m(a);", "inside a macro" },
    { "DEFINE m() RETURNS void { n(); } DEFINE n() RETURNS void { ^m(); } m();", "calls itself" },
    { "IMPORT ^'absent.macro';", "cannot find" },
};

START_TEST(a_mistake_is_explained_at_its_place)
{
    ScriptReader reader = test_reader();
    const char *marked = mistakes[_i][0];
    int place = (int)strcspn(marked, "^");
    const char *text = guarded_printf(reader.arena, "%.*s%s", place, marked, marked + place + 1);
    Error err = must_refuse(&reader, text, mistakes[_i][1]);
    ck_assert_msg(err.where.offset == (uint32_t)place, "%s: shown at %u", marked, err.where.offset);
}
END_TEST

START_TEST(other_encodings_are_named)
{
    static const char *const texts[] = { "\377\376a\0", "\xfe\xff\0a", "a\0=\0" };
    Error err = { 0 };
    ck_assert_ptr_null(script_source(&test_context()->arena, "s.pig", texts[_i], 4, &err));
    ck_assert(strstr(err.message, "UTF-16") || strstr(err.hint, "UTF-16"));
}
END_TEST

/* start, then `open` and `close` many times around `middle`. Each %zu is the round's number. */
typedef struct Pattern {
    const char *start, *open, *middle, *close;
} Pattern;

static const char *repeat(const Pattern *pattern, size_t times)
{
    Buffer *text = &test_context()->scratch;
    text->length = 0;
    buffer_add_text(text, pattern->start);
    for (size_t i = 0; i < times; i++)
        buffer_printf(text, pattern->open, i + 1, i, i);
    buffer_add_text(text, pattern->middle);
    for (size_t i = 0; i < times; i++)
        buffer_add_text(text, pattern->close);
    return buffer_text(text);
}

static const Pattern nestings[] = {
    { "FOREACH a GENERATE ", "(", "x", ")" },
    { "FOREACH a GENERATE ", "f(", "x", ")" },
    { "FOREACH a GENERATE ", "NOT ", "x", "" },
    { "FOREACH a GENERATE ", "", "x", " + 1" },
    { "FOREACH a GENERATE ", "", "x", ".y" },
    { "FOREACH a GENERATE ", "CASE WHEN c THEN ", "x", " END" },
    { "FOREACH a GENERATE ", "(c ? 1 : ", "x", ")" },
    { "LOAD 'f' AS ", "(t:", "int", ")" },
    { "DISTINCT ", "(DISTINCT ", "a", ")" },
};

START_TEST(nesting_has_a_limit)
{
    ScriptReader reader = test_reader();
    ck_assert_uint_eq(must_parse(&reader, repeat(&nestings[_i], SYNTAX_MAX_DEPTH / 2 - 1)).count,
                      1);
    must_refuse(&reader, repeat(&nestings[_i], 50000), "nests deeper");
}
END_TEST

static const Pattern lists[] = {
    { "FILTER a BY x IN (", "%zu, ", "0)", "" },
    { "FILTER a BY ", "x == %zu OR ", "y", "" },
    { "LOAD 'f' AS (", "c%zu:int, ", "last)", "" },
    { "FOREACH a GENERATE CASE x ", "WHEN %zu THEN 1 ", "END", "" },
    { "%default p0 1\n", "%%default p%zu $p%zu\n", "LIMIT a $p20000", "" },
};

START_TEST(long_lists_are_not_deep)
{
    ScriptReader reader = test_reader();
    ck_assert_uint_eq(must_parse(&reader, repeat(&lists[_i], 20000)).count, 1);
}
END_TEST

static const struct {
    Pattern pattern;
    size_t times;
    const char *words;
} expansions[] = {
    { { "%declare p x\n", "%%declare p '$p$p'\n", "", "" }, 100, "16 MiB" },
    { { "DEFINE m0() RETURNS void { }", "DEFINE m%zu() RETURNS void { m%zu(); m%zu(); }", "m60();",
        "" },
      60,
      "words and symbols" },
    { { "DEFINE m0() RETURNS void { }", "DEFINE m%zu() RETURNS void { m%zu(); }", "m200();", "" },
      200,
      "macro calls nest" },
    { { "", "-- sixteen bytes\n", "", "" }, 1 << 20, "16 MiB" },
};

START_TEST(expansion_has_a_limit)
{
    ScriptReader reader = test_reader();
    must_refuse(&reader, repeat(&expansions[_i].pattern, expansions[_i].times),
                expansions[_i].words);
}
END_TEST

/* Splices pieces of the scripts above, and every result must be read or refused with a place. */
START_TEST(mangled_scripts_get_an_answer)
{
    ScriptReader fresh = test_reader();
    ArenaMark mark = arena_mark(fresh.arena->plain);
    for (size_t round = 0; round < 20000; round++) {
        const char *text = "";
        for (size_t part = 0; part < 3; part++) {
            const char *from = mistakes[test_random(COUNT_OF(mistakes))][0];
            from += part ? test_random(strlen(from)) : 0;
            from += *from == '^';
            int length = (int)size_min(strcspn(from, "^"), test_random(60));
            text = arena_printf(fresh.arena->plain, "%s%.*s", text, length, from);
        }
        ScriptReader reader = fresh;
        Error err = { 0 };
        StatementList statements;
        if (!test_parse(&reader, text, &statements, &err) &&
            (!err.where.source || err.where.offset + err.where.length > strlen(text)))
            ck_abort_msg("%s: %s", text, err.message);
        arena_rewind(fresh.arena->plain, mark);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_mistake_is_explained_at_its_place, 0, COUNT_OF(mistakes));
    tcase_add_loop_test(tests, other_encodings_are_named, 0, 3);
    tcase_add_loop_test(tests, nesting_has_a_limit, 0, COUNT_OF(nestings));
    tcase_add_loop_test(tests, long_lists_are_not_deep, 0, COUNT_OF(lists));
    tcase_add_loop_test(tests, expansion_has_a_limit, 0, COUNT_OF(expansions));
    tcase_add_test(tests, mangled_scripts_get_an_answer);
}
