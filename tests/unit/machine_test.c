/* Reading cgroups from a made-up tree, and choosing a folder to spill to. */
#include "base/machine.h"
#include "fs/tree.h"
#include "session/files.h"
#include "support.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static char scratch[PATH_MAX];

static void enter_scratch(void)
{
    snprintf(scratch, sizeof scratch, "%s/trotter-machine-XXXXXX", settings_default().temp_dir);
    ck_assert(mkdtemp(scratch) && chdir(scratch) == 0);
}

static void leave_scratch(void)
{
    ck_assert(chdir("/") == 0 && tree_remove(AT_FDCWD, scratch));
}

static void put(const char *folder, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    ck_assert(files_make_folder(folder, &(Error){ 0 }));
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void expect(const char *groups, size_t cores, size_t memory)
{
    Allowance allowance = cgroup_allowance(groups, ".");
    ck_assert_uint_eq(allowance.cores, cores);
    ck_assert_uint_eq(allowance.memory, memory);
}

START_TEST(version_2_takes_the_tightest_ancestor)
{
    enter_scratch();
    put("free", "cpu.max", "max 100000\n");
    put("jobs", "cpu.max", "250000 100000\n");
    put("jobs", "memory.max", "max\n");
    put("jobs/7", "cpu.max", "400000 50000\n");
    put("jobs/7", "memory.max", "1000\n");
    expect("0::/free\n", SIZE_MAX, SIZE_MAX);
    expect("0::/jobs/7\n", 3, 1000);
    expect("", SIZE_MAX, SIZE_MAX);
    put(".", "cpu.max", "5000 100000\n");
    expect("0::/\n", 1, SIZE_MAX);
    leave_scratch();
}
END_TEST

START_TEST(version_1_finds_each_controller_in_its_list)
{
    enter_scratch();
    put("cpu", "cpu.cfs_quota_us", "-1\n");
    put("cpu", "cpu.cfs_period_us", "100000\n");
    put("cpu/job", "cpu.cfs_quota_us", "100000\n");
    put("cpu/job", "cpu.cfs_period_us", "50000\n");
    put("memory", "memory.limit_in_bytes", "2000\n");
    expect("5:cpuset:/job\n4:cpu,cpuacct:/\n", SIZE_MAX, SIZE_MAX);
    expect("5:cpuset:/\n4:cpu,cpuacct:/job\n0::/\n", 2, SIZE_MAX);
    expect("4:cpuacct,cpu:/job\n3:memory:/not/mounted/here", 2, 2000);
    leave_scratch();
}
END_TEST

/* Linux systems keep /dev/shm in memory and /var/tmp on a disk. */
START_TEST(a_folder_in_memory_gives_way_only_to_one_on_a_disk)
{
    ck_assert_str_eq(folder_on_disk("/dev/shm", "/var/tmp"), "/var/tmp");
    ck_assert_str_eq(folder_on_disk("/var/tmp", "."), "/var/tmp");
    ck_assert_str_eq(folder_on_disk("/dev/shm", "/dev/shm/."), "/dev/shm");
    ck_assert_str_eq(folder_on_disk("/dev/shm", "/var/tmp/no/such/folder"), "/dev/shm");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, version_2_takes_the_tightest_ancestor);
    tcase_add_test(tests, version_1_finds_each_controller_in_its_list);
    tcase_add_test(tests, a_folder_in_memory_gives_way_only_to_one_on_a_disk);
}
