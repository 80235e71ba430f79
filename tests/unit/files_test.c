/* Which folders the file commands refuse to remove. Nothing outside a scratch folder is changed. */
#include "base/client.h"
#include "fs/tree.h"
#include "session/files.h"
#include "support.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static char scratch[PATH_MAX];

/* The working folder becomes scratch/work/here, and the home folder scratch/users/me. */
static void enter_scratch(void)
{
    Error err = { 0 };
    snprintf(scratch, sizeof scratch, "%s/trotter-files-XXXXXX", settings_default().temp_dir);
    ck_assert(mkdtemp(scratch) && chdir(scratch) == 0);
    ck_assert(files_make_folder("work/here/inside", &err) && files_make_folder("work/her", &err));
    ck_assert(files_make_folder("users/me/data", &err));
    char home[PATH_MAX];
    ck_assert(realpath("users/me", home) && setenv("HOME", home, 1) == 0);
    ck_assert(chdir("work/here") == 0 && symlink("../../users", "link") == 0);
    ck_assert(client_change_folder("."));
}

static void leave_scratch(void)
{
    ck_assert(chdir("/") == 0 && tree_remove(AT_FDCWD, scratch));
}

START_TEST(dear_folders_are_protected_however_they_are_spelled)
{
    static const char *const cases[][2] = {
        { "/", "the root folder" },
        { "//", "the root folder" },
        { "/..", "the root folder" },
        { ".", "the working folder" },
        { "inside/..", "the working folder" },
        { "../here", "the working folder" },
        { "..", "above the working folder" },
        { "../../work", "above the working folder" },
        { "../../users/me", "the home folder" },
        { "link/me", "the home folder" },
        { "../../users", "above the home folder" },
        { "link/me/data/.", "named by \".\" or \"..\"" },
    };
    enter_scratch();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_pstr_eq(files_protection(cases[i][0]), cases[i][1]);
    leave_scratch();
}
END_TEST

START_TEST(other_paths_are_not)
{
    static const char *const paths[] = { "inside", "../her", "link", "link/me/data", "absent" };
    enter_scratch();
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        ck_assert_pstr_eq(files_protection(paths[i]), NULL);
    leave_scratch();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, dear_folders_are_protected_however_they_are_spelled);
    tcase_add_test(tests, other_paths_are_not);
}
