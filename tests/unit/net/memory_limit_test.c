#include "support/test.h"

#include "net/memory_limit.h"
#include "support/mock_root.h"

static uint64_t limit_in(const char *memberships)
{
    mock_root_put("proc/self/cgroup", memberships);
    return memory_limit_of_cgroup(".");
}

TEST(the_tightest_ancestor_counts_and_a_sibling_does_not)
{
    mock_root_put("sys/fs/cgroup/slurm/memory.max", "8000\n");
    mock_root_put("sys/fs/cgroup/slurm/job/memory.max", "3000\n");
    mock_root_put("sys/fs/cgroup/slurm/job/step:0/memory.max", "max\n");
    mock_root_put("sys/fs/cgroup/slurm/other/memory.max", "1000\n");
    assert_int_equal(limit_in("0::/slurm/job/step:0\n"), 3000);
    assert_int_equal(limit_in("0::/slurm\n"), 8000);
    assert_int_equal(limit_in("0::/\n"), UINT64_MAX);
}

TEST(a_container_of_version_1_has_its_group_at_the_mount_point)
{
    mock_root_put("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
    assert_int_equal(limit_in("4:memory:/docker/ab\n3:cpu:/\n0::/\n"), 5000);
    assert_int_equal(limit_in("3:cpu:/docker/ab\n"), UINT64_MAX);
}

TEST(missing_or_damaged_files_set_no_limit)
{
    assert_int_equal(memory_limit_of_cgroup("."), UINT64_MAX);
    assert_int_equal(limit_in("0\n\n:\n0::\n0::x/y\n"), UINT64_MAX);
}

RUN_TESTS(IN_MOCK_ROOT(the_tightest_ancestor_counts_and_a_sibling_does_not),
          IN_MOCK_ROOT(a_container_of_version_1_has_its_group_at_the_mount_point),
          IN_MOCK_ROOT(missing_or_damaged_files_set_no_limit))
