#include "support.h"

#include <stdlib.h>

static Settings settings;
static Workspace workspace;
static Context context;
static uint64_t random_state;

static void set_up(void)
{
    settings = settings_default();
    settings.memory = SMALLEST_MEMORY;
    workspace_open(&workspace, &settings);
    context_open(&context, &workspace);
    random_state = 1;
}

static void tear_down(void)
{
    context_close(&context);
    workspace_close(&workspace);
}

Context *test_context(void)
{
    return &context;
}

GuardedArena *test_guarded(void)
{
    static GuardedArena arena;
    arena.plain = &test_context()->arena;
    return &arena;
}

uint64_t test_random(uint64_t below)
{
    uint64_t mixed = random_state += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 31)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 29)) * 0x94D049BB133111EB;
    return (mixed ^ (mixed >> 32)) % below;
}

int main(int argc, char **argv)
{
    (void)argc;
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, 300);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    add_tests(tests);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
