#include "format/store.h"
#include "fs/staging.h"
#include "support.h"

#include <stdlib.h>
#include <unistd.h>

START_TEST(an_abandoned_output_is_gone_and_cannot_be_committed)
{
    static char folder[] = "/tmp/trotter-test-XXXXXX";
    static char path[sizeof folder + 8];
    ck_assert_ptr_nonnull(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/out", folder);
    Error err = { 0 };
    Staging *staging = staging_open(path, "out", false, &err);
    ck_assert_ptr_nonnull(staging);
    ck_assert_int_eq(close(staging_file(staging, "a/b/part", &err)), 0);

    stores_abandon();
    ck_assert(!staging_prepare(staging, &err));
    ck_assert(!staging_commit(staging, &err));
    ck_assert_int_eq(rmdir(folder), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_abandoned_output_is_gone_and_cannot_be_committed);
}
