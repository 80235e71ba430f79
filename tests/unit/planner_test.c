#include "support.h"

#include "plan/planner.h"
#include "syntax/script.h"

static Arena trees;
static Settings settings;
static Registry *registry;
static Planner *planner;
static Error err;
static PlannedStore store;

static void open_planner(void)
{
    settings = settings_default();
    registry = registry_new(&err);
    ck_assert(registry && registry_add_builtins(registry, storage_builtins(), &err));
    planner = planner_new(registry, &settings, &err);
    ck_assert_ptr_nonnull(planner);
}

static void close_planner(void)
{
    planner_free(planner);
    registry_free(registry);
    arena_free(&trees);
    error_clear(&err);
}

static bool bind(const char *text)
{
    GuardedArena guarded = { .plain = &trees };
    ScriptReader reader = { .arena = &guarded };
    StatementList script;
    error_clear(&err);
    const Source *source = script_source(&trees, "test.pig", text, strlen(text), &err);
    ck_assert_msg(source && script_parse(&reader, source, &script, &err), "%s", err.message);
    for (size_t i = 0; i < script.count; i++) {
        if (!planner_bind(planner, script.items[i], &store, &err))
            return false;
    }
    return true;
}

static const Plan *relation(const char *alias)
{
    error_clear(&err);
    return planner_relation(planner, alias, NOWHERE, &err);
}

START_TEST(a_failed_statement_changes_nothing)
{
    ck_assert(bind("a = LOAD 'in' AS (n:int);"));
    const Plan *before = relation("a");
    ck_assert(!bind("a = FILTER a BY missing > 1;"));
    ck_assert(!bind("SPLIT a INTO a IF n > 1, b IF n > 'text';"));
    ck_assert_ptr_eq(relation("a"), before);
    ck_assert_ptr_eq(relation("@"), before);
    ck_assert_ptr_null(relation("b"));
    ck_assert_ptr_null(planner_alias(planner, 1));
}
END_TEST

START_TEST(names_are_listed_once_and_oldest_first)
{
    ck_assert(bind("b = LOAD 'in'; a = DISTINCT b; SPLIT a INTO c IF true, b IF true, c IF false;"
                   "DEFINE up UPPER; DEFINE up LOWER; a = LIMIT c 1;"));
    ck_assert_str_eq(planner_alias(planner, 0), "b");
    ck_assert_str_eq(planner_alias(planner, 1), "a");
    ck_assert_str_eq(planner_alias(planner, 2), "c");
    ck_assert_ptr_null(planner_alias(planner, 3));
    ck_assert_str_eq(planner_definition(planner, 0), "up");
    ck_assert_ptr_null(planner_definition(planner, 1));
}
END_TEST

START_TEST(a_store_lists_each_load_that_it_reads_once)
{
    ck_assert(bind("a = LOAD 'rows' AS (n:int); unread = LOAD 'unread';"
                   "least = LOAD 'scalar' AS (n:int); b = FILTER a BY n > least.n;"
                   "STORE (UNION a, b) INTO 'out';"));
    ck_assert_int_eq(store.plan->kind, PLAN_STORE);
    ck_assert_uint_eq(store.load_count, 2);
    ck_assert_str_eq(store.loads[0]->location, "rows");
    ck_assert_str_eq(store.loads[1]->location, "scalar");
}
END_TEST

START_TEST(an_alias_in_a_block_is_one_expression)
{
    ck_assert(bind("a = LOAD 'in' AS (n:int);"
                   "b = FOREACH a { x = n + 1; y = x * x; GENERATE x, y; };"));
    const Item *items = relation("b")->items.at;
    ck_assert_ptr_eq(items[1].expr->args[0], items[0].expr);
    ck_assert_ptr_eq(items[1].expr->args[1], items[0].expr);
}
END_TEST

START_TEST(an_aggregate_of_the_outer_row_is_worked_out_outside)
{
    ck_assert(bind("a = LOAD 'in' AS (b:{(n:double)});"
                   "r = FOREACH a { high = FILTER b BY n > AVG(b.n); GENERATE high; };"));
    const Expr *mean = relation("r")->items.at[0].expr->inner.at[0].expr->args[1];
    ck_assert_int_eq(mean->kind, EXPR_OUTER);
    ck_assert_int_eq(mean->args[0]->kind, EXPR_CALL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_planner, close_planner);
    tcase_add_test(tests, a_failed_statement_changes_nothing);
    tcase_add_test(tests, names_are_listed_once_and_oldest_first);
    tcase_add_test(tests, a_store_lists_each_load_that_it_reads_once);
    tcase_add_test(tests, an_alias_in_a_block_is_one_expression);
    tcase_add_test(tests, an_aggregate_of_the_outer_row_is_worked_out_outside);
}
