/* Parameters, macros and IMPORT, seen through the text of a dry run. */
#include "syntax_support.h"

#include <stdlib.h>
#include <unistd.h>

static const char *expand(ScriptReader *reader, const char *text)
{
    reader->expanded = &test_context()->scratch;
    reader->expanded->length = 0;
    must_parse(reader, text);
    return buffer_text(reader->expanded);
}

static void remove_file(void *path)
{
    unlink(path);
}

/* The file lasts as long as the test. */
static const char *write_file(const char *text)
{
    Arena *arena = &test_context()->arena;
    char *path =
        arena_printf(arena, "%s/trotter-XXXXXX", test_context()->workspace->settings->temp_dir);
    int fd = mkstemp(path);
    ck_assert_int_eq(write(fd, text, strlen(text)), strlen(text));
    close(fd);
    arena_defer(arena, remove_file, path);
    return path;
}

static const char *const expansions[][2] = {
    { "%default x 1\n%default x 2\nLIMIT a $x;\n%DECLARE x 3;\nLIMIT a ${x}0",
      "LIMIT a 1;\nLIMIT a 30;\n" },
    { "%default x /* why */ a/b;c -- why\r\nLOAD '$x'", "LOAD 'a/b;c';\n" },
    { "%default x ;\rLOAD '$x'", "LOAD ';';\n" },
    { "%default x '\\'a\\''\n%default y \"$x\"\nLOAD $y", "LOAD 'a';\n" },
    { "%default x a\n%declare y `echo $x`\n%default y `false`\nLOAD '$y'", "LOAD '<echo a>';\n" },
    { "%default x a\nLOAD '\\$x $x $1 5$ \\\\$ \\\\\\$'", "LOAD '$x a $1 5$ \\\\$ \\\\$';\n" },
    { "%default x \\\\$0\nORDER a BY $x", "ORDER a BY $0;\n" },
    { "-- $absent\n/* %declare x */ LOAD '--' /* $absent */ AS x",
      "LOAD '--' /* $absent */ AS x;\n" },
    { "%default d out\nrmf $d/*\nrmf $d /* */", "rmf out/*;\nrmf out;\n" },
    { "b, c = m(a, 'x == \\'y\\'', -1);\n"
      "DEFINE m(r, test, n) RETURNS p, q { SPLIT $r INTO $p IF $test, $q IF x > $n }",
      "SPLIT a INTO b IF x == 'y', c IF x > -1;\n" },
    { "%default n 1\n%default r wrong\nDEFINE m(r) RETURNS s { t = LIMIT $r $n; $s = t; };\nt = "
      "m(t); t = m(t);",
      "macro_m_t_0 = LIMIT t 1;\nt = macro_m_t_0;\nmacro_m_t_1 = LIMIT t 1;\nt = macro_m_t_1;\n" },
    { "DEFINE m(r) RETURNS s { w = FOREACH $r GENERATE w; g = GROUP w BY w;\n"
      "$s = FOREACH g { g = w.w2; GENERATE g, w::x, $r::x; } } b = m(a);",
      "macro_m_w_0 = FOREACH a GENERATE w;\nmacro_m_g_0 = GROUP macro_m_w_0 BY w;\n"
      "b = FOREACH macro_m_g_0 { g = macro_m_w_0.w2; GENERATE g, macro_m_w_0::x, a::x; };\n" },
    { "DEFINE in1(r) RETURNS s { $s = DISTINCT $r; }\n"
      "DEFINE m() RETURNS void { t = LOAD 'f'; u = in1(t); STORE u INTO 'g'; } m();",
      "macro_m_t_0 = LOAD 'f';\nmacro_m_u_0 = DISTINCT macro_m_t_0;\nSTORE macro_m_u_0 INTO "
      "'g';\n" },
};

START_TEST(a_script_expands)
{
    ScriptReader reader = test_reader();
    ck_assert_str_eq(expand(&reader, expansions[_i][0]), expansions[_i][1]);
}
END_TEST

START_TEST(parameters_come_from_files_and_arguments)
{
    ScriptReader reader = test_reader();
    Error err = { 0 };
    const char *path =
        write_file("\xef\xbb\xbf# why\r\na = one two # why\r\n\r\nb='$a#'\rc=`x`\nd = 1\ne =");
    ck_assert(script_load_parameters(&reader, path, &err));
    ck_assert(script_set_parameter(&reader, "d=x=1 y", &err));
    ck_assert_str_eq(expand(&reader, "LOAD '$a|$b|$c|$d|$e'"),
                     "LOAD 'one two|one two#|<x>|x=1 y|';\n");

    ck_assert(!script_set_parameter(&reader, "d", &err));
    ck_assert_int_eq(err.kind, ERROR_USAGE);
    error_clear(&err);
    ck_assert(!script_load_parameters(&reader, write_file("a = 1\nb 2\n"), &err));
    ck_assert_uint_eq(span_line(err.where), 2);
}
END_TEST

START_TEST(a_reader_remembers_and_a_copy_is_a_scope)
{
    ScriptReader reader = test_reader();
    must_parse(&reader, "%declare n 1\nDEFINE m() RETURNS s { $s = LIMIT @ $n; }");
    must_refuse(&reader, "%declare n 2\nnonsense", "nonsense");
    ScriptReader copy = reader;
    ck_assert_str_eq(expand(&copy, "%declare n 3\na = m();"), "a = LIMIT @ 3;\n");
    ck_assert_str_eq(expand(&reader, "a = m();"), "a = LIMIT @ 1;\n");
    ck_assert_str_eq(expand(&reader, "DEFINE m() RETURNS s { $s = @; } a = m();"), "a = @;\n");
}
END_TEST

START_TEST(an_import_is_searched_for_and_read_once)
{
    ScriptReader reader = test_reader();
    const char *path =
        write_file("IMPORT '$file';\n%default n 5\nDEFINE m() RETURNS s { $s = LIMIT @ $n; }");
    const char *name = strrchr(path, '/') + 1;
    const char *script = guarded_printf(reader.arena,
                                        "%%declare file %s\nSET pig.import.search.path 'absent, "
                                        "%.*s';\nIMPORT '$file'; IMPORT '%s'; a = m();",
                                        name, (int)(name - path), path, path);
    ck_assert_str_eq(strchr(expand(&reader, script), '\n'), "\na = LIMIT @ 5;\n");
}
END_TEST

START_TEST(a_mistake_in_a_macro_leads_back_to_the_call)
{
    ScriptReader reader = test_reader();
    const char *path = write_file("\nDEFINE m(r) RETURNS s {\n  $s = FILTER $r WHERE x;\n}");
    const char *script = guarded_printf(reader.arena, "IMPORT '%s';\nresult = m(relation);", path);
    Span where = must_refuse(&reader, script, "WHERE").where;
    ck_assert_str_eq(where.source->name, path);
    ck_assert_uint_eq(span_line(where), 3);
    ck_assert_uint_eq(span_column(where), 18);
    ck_assert_str_eq(where.source->entered_at.source->name, "test.pig");
    ck_assert_uint_eq(span_line(where.source->entered_at), 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_script_expands, 0, COUNT_OF(expansions));
    tcase_add_test(tests, parameters_come_from_files_and_arguments);
    tcase_add_test(tests, a_reader_remembers_and_a_copy_is_a_scope);
    tcase_add_test(tests, an_import_is_searched_for_and_read_once);
    tcase_add_test(tests, a_mistake_in_a_macro_leads_back_to_the_call);
}
