/* CPU quotas and memory limits, read from a mock of /proc and of the cgroup file systems. */
#include "support/test.h"

#include <limits.h>

#include "io/file.h"
#include "net/cgroup.h"
#include "net/cpu.h"
#include "support/mock_root.h"

#define UNIFIED "30 25 0:26 / v2 rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

static void put(const char *directory, const char *name, const char *text)
{
    mock_root_put(file_path("%s/%s", directory, name).text, text);
}

static unsigned quota_with(const char *memberships, const char *mounts)
{
    put("self", "cgroup", memberships);
    put("self", "mountinfo", mounts);
    return cgroup_cpu_quota("self");
}

TEST(a_quota_is_rounded_up_and_anything_else_is_no_limit)
{
    static const struct {
        const char *text;
        unsigned cpus;
    } cases[] = {{"200000 100000\n", 2},     {"150000 100000\n", 2},
                 {"1000 100000\n", 1},       {"200001 50000\n", 5},
                 {"max 100000\n", UINT_MAX}, {"", UINT_MAX},
                 {"100000 0\n", UINT_MAX},   {"100000\n", UINT_MAX},
                 {"0 100000\n", UINT_MAX},   {"99999999999999999999 1\n", UINT_MAX}};
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        put("v2", "cpu.max", cases[i].text);
        assert_int_equal(quota_with("0::/\n", UNIFIED), cases[i].cpus);
    }
}

TEST(the_tightest_ancestor_counts_and_a_sibling_does_not)
{
    put("v2/pods", "cpu.max", "800000 100000\n");
    put("v2/pods/a", "cpu.max", "300000 100000\n");
    put("v2/pods/a/c:1", "cpu.max", "max 100000\n");
    put("v2/pods/b", "cpu.max", "100000 100000\n");
    assert_int_equal(quota_with("0::/pods/a/c:1\n", UNIFIED), 3);
    assert_int_equal(quota_with("0::/pods/gone\n", UNIFIED), 8);
    assert_int_equal(quota_with("0::/other\n", UNIFIED), UINT_MAX);
}

TEST(version_1_is_read_from_the_cpu_controller_alone)
{
    const char *mounts = "1 0 0:1 / set rw - cgroup cgroup rw,cpuset\n"
                         "2 0 0:2 / v\\0401 rw - cgroup cgroup rw,cpu,cpuacct\n" UNIFIED;
    put("set/job", "cpu.cfs_quota_us", "100000\n");
    put("set/job", "cpu.cfs_period_us", "100000\n");
    put("v 1", "cpu.cfs_quota_us", "-1\n");
    put("v 1", "cpu.cfs_period_us", "100000\n");
    put("v 1/job", "cpu.cfs_quota_us", "400000\n");
    put("v 1/job", "cpu.cfs_period_us", "100000\n");
    assert_int_equal(quota_with("3:cpuset:/\n2:cpu,cpuacct:/job\n0::/\n", mounts), 4);
    assert_int_equal(quota_with("3:cpuset:/job\n2:cpu,cpuacct:/\n0::/\n", mounts), UINT_MAX);
}

TEST(a_container_may_mount_only_its_own_group)
{
    const char *mounts = "1 0 0:1 /docker/ab own ro - cgroup2 cgroup2 rw\n";
    put("own", "cpu.max", "200000 100000\n");
    put("own/inner", "cpu.max", "100000 100000\n");
    assert_int_equal(quota_with("0::/docker/ab\n", mounts), 2);
    assert_int_equal(quota_with("0::/docker/ab/inner\n", mounts), 1);
    assert_int_equal(quota_with("0::/docker/abc\n", mounts), UINT_MAX);
    put("v2", "cpu.max", "100000 100000\n");
    assert_int_equal(quota_with("0::/../outside\n", UNIFIED), UINT_MAX);
}

TEST(memory_has_the_least_limit_on_its_path_in_either_version)
{
    put("self", "mountinfo", "1 0 0:1 / v1 rw - cgroup cgroup rw,memory\n" UNIFIED);
    put("v1/job", "memory.limit_in_bytes", "5000\n");
    put("v1/job/step", "memory.limit_in_bytes", "9223372036854771712\n");
    put("v2/slurm", "memory.max", "8000\n");
    put("v2/slurm/job", "memory.max", "3000\n");
    put("v2/slurm/job/step", "memory.max", "max\n");
    put("self", "cgroup", "4:memory:/job/step\n0::/\n");
    assert_int_equal(cgroup_memory_limit("self"), 5000);
    put("self", "cgroup", "0::/slurm/job/step\n");
    assert_int_equal(cgroup_memory_limit("self"), 3000);
    put("self", "cgroup", "3:cpu:/job\n0::/\n");
    assert_int_equal(cgroup_memory_limit("self"), UINT64_MAX);
}

TEST(missing_or_damaged_files_set_no_limit)
{
    assert_int_equal(cgroup_cpu_quota("absent"), UINT_MAX);
    assert_int_equal(quota_with("0\n\n:\n", UNIFIED), UINT_MAX);
    assert_int_equal(quota_with("0::/\n", "\n - \n1 2 - cgroup2\n1 0 0:1 / \\04 - cgroup2\n"),
                     UINT_MAX);
}

TEST(the_count_follows_the_affinity_but_not_a_pin)
{
    struct error error;
    cpu_set_t all;
    cpu_set_t one;
    unsigned count = cpu_count();
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_in_range(count, 1, CPU_COUNT(&all));
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(cpu_count(), 1);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_true(cpu_pin(sched_getcpu(), &error));
    assert_int_equal(cpu_count(), count);
}

RUN_TESTS(IN_MOCK_ROOT(a_quota_is_rounded_up_and_anything_else_is_no_limit),
          IN_MOCK_ROOT(the_tightest_ancestor_counts_and_a_sibling_does_not),
          IN_MOCK_ROOT(version_1_is_read_from_the_cpu_controller_alone),
          IN_MOCK_ROOT(a_container_may_mount_only_its_own_group),
          IN_MOCK_ROOT(memory_has_the_least_limit_on_its_path_in_either_version),
          IN_MOCK_ROOT(missing_or_damaged_files_set_no_limit),
          cmocka_unit_test(the_count_follows_the_affinity_but_not_a_pin))
