/* The shape of the tree that each form of statement and expression gives. */
#include "syntax_support.h"

static const char *const node_names[] = {
    [AST_LONG] = "long",
    [AST_FLOAT] = "float",
    [AST_DOUBLE] = "double",
    [AST_BIGINTEGER] = "bi",
    [AST_BIGDECIMAL] = "bd",
    [AST_STRING] = "string",
    [AST_POSITION] = "position",
    [AST_RANGE] = "range",
    [AST_PROJECT] = "project",
    [AST_LOOKUP] = "lookup",
    [AST_TUPLE] = "tuple",
    [AST_BAG] = "bag",
    [AST_MAP] = "tomap",
    [AST_MAP_CONSTANT] = "map",
    [AST_CASE] = "case",
    [AST_CAST] = "cast",
    [AST_CALL] = "call",
    [AST_FLATTEN] = "flatten",
    [AST_AS] = "as",
    [AST_DESCENDING] = "desc",
    [AST_CUBE] = "cube",
    [AST_ROLLUP] = "rollup",
    [AST_BRANCH] = "if",
    [AST_OTHERWISE] = "otherwise",
    [AST_OTHERWISE_ALL] = "otherwise_all",
    [AST_CHANNEL] = "channel",
    [AST_FIELD] = "field",
    [AST_TUPLE_TYPE] = "Tuple",
    [AST_BAG_TYPE] = "Bag",
    [AST_MAP_TYPE] = "Map",
};

static const char *const statement_names[] = {
    "load",   "store",    "alias", "filter", "foreach",  "group",   "join", "cross",
    "union",  "distinct", "order", "rank",   "limit",    "sample",  "cube", "split",
    "assert", "stream",   "query", "define", "register", "command", "late", "value",
};

/* As (kind:text items...), without the parts that go without saying. */
static void print_node(Buffer *out, const AstNode *node)
{
    if (!node) {
        buffer_add_text(out, " _");
        return;
    }
    const char *name = node_names[node->kind];
    const char *text = node->kind == AST_CAST ? NULL : node->text;
    bool bracketed = node->count > 0 || !text;
    buffer_printf(out, " %s%s%s%s", bracketed ? "(" : "", name ? name : "", name && text ? ":" : "",
                  text ? text : "");
    for (size_t i = 0; i < node->count; i++)
        print_node(out, node->items[i]);
    buffer_add_text(out, bracketed ? ")" : "");
}

static void print_nodes(Buffer *out, AstNode *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (nodes[i])
            print_node(out, nodes[i]);
    }
}

static void print_statement(Buffer *out, const Statement *s)
{
    buffer_printf(out, " [%s%s%s", s->alias ? s->alias->text : "", s->alias ? "=" : "",
                  s->command ? s->command : statement_names[s->kind]);
    for (const StatementInput *input = s->inputs; input && input < s->inputs + s->input_count;
         input++) {
        if (input->statement)
            print_statement(out, input->statement);
        else
            print_node(out, input->name);
        buffer_add_text(out, input->keys.count ? " by" : "");
        print_nodes(out, input->keys.items, input->keys.count);
        buffer_add_text(out, input->inner ? " inner" : "");
    }
    for (size_t i = 0; i < s->block.count; i++)
        print_statement(out, s->block.items[i]);
    AstNode *parts[] = { s->expression,  s->command ? NULL : s->text,
                         s->function,    s->schema,
                         s->partitioner, s->parallel };
    print_nodes(out, parts, COUNT_OF(parts));
    print_nodes(out, s->list.items, s->list.count);
    static const char *const sides[] = { "", " left", " right", " full" };
    buffer_printf(out, "%s%s%s]", sides[s->join], s->dense ? " dense" : "",
                  s->on_schema ? " onschema" : "");
}

static const char *const expressions[][2] = {
    { "1, 2L, 3.5f, .5, 1e3, 7BI, 1.5bd", "1 long:2 float:3.5 double:.5 double:1e3 bi:7 bd:1.5" },
    { "-2147483648, - -1, -x, n-1, n -1", "-2147483648 (- -1) (- x) (- n 1) (- n 1)" },
    { "NULL, True", "null true" },
    { "'a\\tb\\'\\\\', '\\u00e9\\ud83d\\ude00', '\\x01'", "string:a\tb'\\ string:é😀 string:\\x01" },
    { "a + b * c - d % e", "(- (+ a (* b c)) (% d e))" },
    { "a OR b AND NOT c == d OR e", "(OR a (AND b (NOT (== c d))) e)" },
    { "a IS NOT NULL, a + 1 NOT IN (1, 2), a neq b",
      "(NOT (IS a)) (NOT (IN (+ a 1) 1 2)) (neq a b)" },
    { "(a > 1 ? true:null), a ? b : c ? d : e", "(? (> a 1) true null) (? a b (? c d e))" },
    { "(a), (1), (-1), ((1, 2)), ((a, b)), (), (*)",
      "a (tuple 1) -1 (tuple (tuple 1 2)) (tuple a b) (tuple) (tuple *)" },
    { "{a, (1)}, {}, [a, b], [], ['k'#'v'], ['k'#a]",
      "(bag a (tuple 1)) (bag) (tomap a b) (map) (map string:k string:v) (tomap string:k a)" },
    { "$0..$2, a .., .. group, *", "(range position:0 position:2) (range a _) (range _ group) *" },
    { "a::b.c.(d, $1), m#'k'#null, t.order", "(project (project a::b c) d position:1) (lookup "
                                             "(lookup m string:k) null) (project t order)" },
    { "org.stream.Split(*).x, Distinct(a), A\\$B()",
      "(project (call:org.stream.Split *) x) (call:Distinct a) call:A$B" },
    { "(int)a * b, (map[])m, ([int])m", "(* (cast int a) b) (cast (Map) m) (cast (Map int) m)" },
    { "(bag{tuple(long)})b", "(cast (Bag (Tuple (field long))) b)" },
    { "CASE a WHEN 1 THEN end END, CASE WHEN c THEN 1 ELSE 2 END",
      "(case a 1 end _) (case _ c 1 2)" },
    { "rank, cube, in, cat, show", "rank cube in cat show" },
    { "FLATTEN(b) AS (x, y:INT), a AS long",
      "(as (flatten b) (Tuple field:x (field:y int))) (as a (Tuple (field long)))" },
    { "a AS (long:double, b:{tuple:(c)}, [], {null:()})",
      "(as a (Tuple (field:long double) (field:b (Bag:tuple (Tuple field:c))) (field (Map)) (field "
      "(Bag (Tuple)))))" },
};

START_TEST(expression_shapes)
{
    ScriptReader reader = test_reader();
    const char *text = guarded_printf(reader.arena, "FOREACH r GENERATE %s", expressions[_i][0]);
    AstList list = must_parse(&reader, text).items[0]->list;
    Buffer *out = &test_context()->scratch;
    print_nodes(out, list.items, list.count);
    ck_assert_str_eq(buffer_text(out) + 1, expressions[_i][1]);
}
END_TEST

static const char *const statements[][2] = {
    { "a=load 'f' using x.Y('1', 'two\nlines') as n",
      "[a=load string:f (call:x.Y string:1 string:two\nlines) (Tuple field:n)]" },
    { "STORE @ INTO 'f' USING BinStorage;;", "[store @ string:f call:BinStorage]" },
    { "rank = cube; cube = RANK rank BY * DESC DENSE",
      "[rank=alias cube] [cube=rank rank (desc *) dense]" },
    { "=> LIMIT a n.total / 2; b = (SAMPLE a 0.1)",
      "[limit a (/ (project n total) 2)] [b=sample a double:0.1]" },
    { "g = COGROUP a BY (x, y) INNER, b ALL USING 'merge' PARTITION BY p.P PARALLEL 3",
      "[g=group a by x y inner b string:merge call:p.P 3]" },
    { "j = JOIN (DISTINCT a) BY (x) FULL OUTER, b BY y", "[j=join [distinct a] by x b by y full]" },
    { "u = UNION ONSCHEMA a, b; c = CROSS a, b", "[u=union a b onschema] [c=cross a b]" },
    { "o = ORDER a BY (x DESC), y ASC, $2 .. DESC",
      "[o=order a (desc x) y (desc (range position:2 _))]" },
    { "c = CUBE a BY CUBE(x), ROLLUP(y, z)", "[c=cube a (cube x) (rollup y z)]" },
    { "SPLIT a INTO b IF x, c OTHERWISE ALL", "[split a (if:b x) otherwise_all:c]" },
    { "ASSERT a BY x, 'why'", "[assert a x string:why]" },
    { "f = FOREACH g { p = a.x; l = LIMIT p (n); c = CROSS l, a.(y); GENERATE {c} }\nDUMP f",
      "[f=foreach g [p=value (project a x)] [l=limit p n] [c=cross l (project a y)] (bag c)] [dump "
      "string:f]" },
    { "f = FOREACH (FOREACH g { GENERATE x; }) GENERATE x;", "[f=foreach [foreach g x] x]" },
    { "s = STREAM a THROUGH `tr '\\t' '\\.'` AS (x)",
      "[s=stream a string:tr '\t' '\\.' (Tuple field:x)]" },
    { "DEFINE c `x` INPUT(stdin USING P) OUTPUT('f') SHIP() STDERR('d' LIMIT 3)",
      "[c=define string:x (input (channel stdin call:P)) (output (channel string:f _)) ship "
      "(stderr string:d)]" },
    { "REGISTER lib/*.jar\nregister 'f.py' using jython as f; /* */",
      "[register string:lib/*.jar] [f=register string:f.py call:jython]" },
    { "show = LOAD 'f'; SHOW show 5 -- why\r\\de @\rCopyToLocal a b",
      "[show=load string:f] [show string:show string:5] [describe string:@] [copyToLocal string:a "
      "string:b]" },
    { "set k 'a;b'; fs -rm out/* /* why */; sh ls --all -- why",
      "[set string:k string:a;b] [fs string:-rm string:out/*] [sh string:ls string:--all]" },
    { "\xef\xbb\xbf#!/usr/bin/trotter\nrun -param x='a b' f.pig",
      "[run string:-param string:x='a b' string:f.pig]" },
};

START_TEST(statement_shapes)
{
    ScriptReader reader = test_reader();
    StatementList list = must_parse(&reader, statements[_i][0]);
    Buffer *out = &test_context()->scratch;
    for (size_t i = 0; i < list.count; i++)
        print_statement(out, list.items[i]);
    ck_assert_str_eq(buffer_text(out) + 1, statements[_i][1]);
}
END_TEST

START_TEST(a_command_keeps_its_text_as_written)
{
    ScriptReader reader = test_reader();
    const Statement *s = must_parse(&reader, "sh  echo 'a  b' | wc; pwd").items[0];
    ck_assert_str_eq(s->text->text, "echo 'a  b' | wc");
}
END_TEST

static const struct {
    const char *text;
    bool incomplete;
} pieces[] = {
    { "", false },
    { "a = LOAD 'f' USING L(\n'x;\ny');\n", false },
    { "a = FOREACH b {\n/* ;\n} */ GENERATE x;\n}\n", false },
    { "DEFINE m() RETURNS r\n{\n$r = LOAD 'f';\n}\n", false },
    { "-- nothing\n", false },
    { "dump a\n", false },
    { "%default x 1\n", false },
    { "a = LOAD 'f';\n", false },
    { "a = LOAD 'f'\n", true },
    { "a = LOAD ';' -- ;\n", true },
    { "a = LOAD 'f;\n", false },
    { "a = LOAD 'f' USING L('x;\n", true },
    { "/* dump a;\n", true },
    { "a = FILTER b BY (x;\n", false },
    { "a = FOREACH b {\nGENERATE x;\n", true },
    { "a = FOREACH b { GENERATE x; }\n", false },
    { "a = FOREACH b GENERATE {x}\n", true },
    { "DEFINE m() RETURNS r { $r = LOAD '}';\n", true },
    { "DEFINE m() RETURNS r { ${r} = LOAD 'f'; }\n", false },
    { "a = STREAM b THROUGH `x;\n", true },
    { "%declare x 'two\n", true },
};

/* The answer is the same whether or not the earlier lines were asked about. */
START_TEST(the_prompt_knows_when_to_read_on)
{
    const char *text = pieces[_i].text;
    ScriptProgress progress = { 0 };
    ck_assert(script_needs_more(&progress, text) == pieces[_i].incomplete);

    progress = (ScriptProgress){ 0 };
    for (const char *end = text; (end = strchr(end, '\n')) && *++end;)
        ck_assert(script_needs_more(
            &progress, arena_text(&test_context()->arena, text, (size_t)(end - text))));
    ck_assert(script_needs_more(&progress, text) == pieces[_i].incomplete);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, expression_shapes, 0, COUNT_OF(expressions));
    tcase_add_loop_test(tests, statement_shapes, 0, COUNT_OF(statements));
    tcase_add_test(tests, a_command_keeps_its_text_as_written);
    tcase_add_loop_test(tests, the_prompt_knows_when_to_read_on, 0, COUNT_OF(pieces));
}
