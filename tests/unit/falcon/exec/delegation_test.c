/* Plain files stand for the cgroups here. cli/memory.bats uses the kernel's, where it can. */
#include "support/test.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "falcon/exec/cgroup_files.h"
#include "falcon/exec/delegation.h"
#include "io/file.h"
#include "support/mock_root.h"

static void put(const char *group, const char *name, const char *text)
{
    mock_root_put(file_path("%s/%s", group, name).text, text);
}

static void assert_file(const char *group, const char *name, const char *expected)
{
    AUTO_FREE char *text = cgroup_files_read(group, name);
    assert_string_equal(text, expected);
}

static struct file_path own_child(const char *group)
{
    return file_path("%s/falcon.%d", group, (int)getpid());
}

/* The files that the kernel would put in a new child are there beforehand. */
static void make_group(const char *group, const char *membership, pid_t member)
{
    mock_root_put("self/cgroup", membership);
    put(group, "cgroup.controllers", "cpu memory pids\n");
    put(group, "cgroup.subtree_control", "");
    put(group, "cgroup.type", "domain\n");
    put(group, "cgroup.procs", file_path("%d\n", (int)member).text);
    put(group, "falcon.main/cgroup.procs", "");
    put(own_child(group).text, "cgroup.subtree_control", "");
}

static bool is_delegated(const char *group)
{
    struct delegation delegation;
    struct error error;
    assert_true(
        delegation_open(&delegation, &(struct delegation_place){"fs", "self", getpid()}, &error));
    bool has_path = delegation.path != NULL;
    if (has_path)
        assert_string_equal(delegation.path, own_child(group).text);
    else
        assert_file(group, "falcon.main/cgroup.procs", "");
    assert_file(own_child(group).text, "cgroup.subtree_control", has_path ? "+memory" : "");
    delegation_close(&delegation);
    return has_path;
}

TEST(moves_its_own_processes_aside_and_enables_memory)
{
    make_group("fs/unit", "1:name=systemd:/other\n0::/unit\n", getpid());
    assert_true(is_delegated("fs/unit"));
    assert_file("fs/unit", "falcon.main/cgroup.procs", file_path("%d\n", (int)getpid()).text);
    assert_file("fs/unit", "cgroup.subtree_control", "+memory");
}

TEST(leaves_a_cgroup_with_other_processes_alone)
{
    make_group("fs/unit", "0::/unit\n", getppid());
    assert_false(is_delegated("fs/unit"));
    make_group("fs/unit", "0::/unit\n", 0);
    assert_false(is_delegated("fs/unit"));
}

TEST(needs_version_2_with_the_memory_controller)
{
    make_group("fs/unit", "4:memory:/unit\n", getpid());
    assert_false(is_delegated("fs/unit"));
    make_group("fs/unit", "0::/unit\n", getpid());
    put("fs/unit", "cgroup.controllers", "cpu pids\n");
    assert_false(is_delegated("fs/unit"));
}

TEST(divides_a_containers_root_and_not_the_hosts)
{
    make_group("fs", "0::/\n", getppid());
    assert_int_equal(unlink("fs/cgroup.type"), 0);
    assert_false(is_delegated("fs"));
    make_group("fs", "0::/\n", getppid());
    assert_true(is_delegated("fs"));
}

TEST(joins_a_cgroup_that_is_divided_and_removes_what_the_dead_have_left)
{
    make_group("fs/unit", "0::/unit/falcon.main\n", getpid());
    put("fs/unit", "cgroup.subtree_control", "memory\n");
    struct file_path living = file_path("fs/unit/falcon.%d", (int)getppid());
    assert_int_equal(mkdir(living.text, 0700), 0);
    assert_int_equal(mkdir("fs/unit/falcon.99999999", 0700), 0);
    assert_int_equal(mkdir("fs/unit/falcon.99999999/1", 0700), 0);
    assert_true(is_delegated("fs/unit"));
    assert_file("fs/unit", "falcon.main/cgroup.procs", "");
    assert_int_equal(access(living.text, F_OK), 0);
    assert_int_equal(access("fs/unit/falcon.99999999", F_OK), -1);
}

TEST(leaves_the_tasks_of_a_live_executor_with_the_same_id_alone)
{
    make_group("fs/unit", "0::/unit\n", getpid());
    struct file_path task = file_path("%s/1", own_child("fs/unit").text);
    assert_int_equal(mkdir(task.text, 0700), 0);
    AUTO(file_close) int fd = open(own_child("fs/unit").text, O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(fd, LOCK_SH), 0);
    struct delegation delegation;
    assert_false(delegation_open(&delegation, &(struct delegation_place){"fs", "self", getpid()},
                                 &(struct error){0}));
    assert_int_equal(access(task.text, F_OK), 0);
}

RUN_TESTS(IN_MOCK_ROOT(leaves_the_tasks_of_a_live_executor_with_the_same_id_alone),
          IN_MOCK_ROOT(moves_its_own_processes_aside_and_enables_memory),
          IN_MOCK_ROOT(leaves_a_cgroup_with_other_processes_alone),
          IN_MOCK_ROOT(needs_version_2_with_the_memory_controller),
          IN_MOCK_ROOT(divides_a_containers_root_and_not_the_hosts),
          IN_MOCK_ROOT(joins_a_cgroup_that_is_divided_and_removes_what_the_dead_have_left))
