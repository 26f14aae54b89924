#include "support/test.h"

#include "falcon/exec/cgroup_files.h"
#include "falcon/exec/task_cgroup.h"
#include "support/mock_root.h"

static void assert_file(const char *name, const char *expected)
{
    AUTO_FREE char *text = cgroup_files_read("task", name);
    assert_string_equal(text, expected);
}

TEST(limits_memory_and_swap_and_has_the_whole_task_killed)
{
    mock_root_put("task/memory.max", "");
    mock_root_put("task/memory.swap.max", "");
    mock_root_put("task/memory.oom.group", "");
    struct task_cgroup cgroup = {0};
    struct error error;
    assert_true(task_cgroup_create(&cgroup, "task", UINT64_C(5) << 30, &error));
    assert_file("memory.max", "5368709120\n");
    assert_file("memory.swap.max", "0");
    assert_file("memory.oom.group", "1");
    free(cgroup.path);
    cgroup.path = NULL;
    assert_false(task_cgroup_create(&cgroup, "plain", 1, &error));
    assert_contains(error.text, "cannot make the cgroup plain");
    assert_null(cgroup.path);
}

TEST(usage_covers_all_processes_and_no_page_cache)
{
    struct task_cgroup cgroup = {.path = "task", .limit_bytes = 9000};
    mock_root_put("task/memory.stat", "anon_thp 7\nanon 3000\nfile 5000\nshmem 500\n");
    task_cgroup_sample(&cgroup);
    mock_root_put("task/memory.stat", "anon 0\nfile 9000\nshmem 0\n");
    task_cgroup_sample(&cgroup);
    mock_root_put("task/cpu.stat", "usage_usec 8\nuser_usec 5\n");
    struct message result = {.cpu_ns = 1000, .max_rss_bytes = 1000};
    task_cgroup_judge(&cgroup, &result);
    assert_int_equal(result.max_rss_bytes, 3500);
    assert_int_equal(result.cpu_ns, 8000);
    assert_int_equal(result.cause, CAUSE_EXITED);
}

static struct message judge(const char *events, const char *local_events, uint64_t exit)
{
    mock_root_put("task/memory.events", events);
    mock_root_put("task/memory.events.local", local_events);
    struct message result = {.exit = exit};
    task_cgroup_judge(&(struct task_cgroup){.path = "task", .limit_bytes = 9000}, &result);
    return result;
}

TEST(only_its_own_limit_makes_a_task_out_of_memory)
{
    struct message result = judge("oom 1\noom_kill 2\n", "oom 1\noom_kill 2\n", 0);
    assert_int_equal(result.cause, CAUSE_OUT_OF_MEMORY);
    assert_int_equal(result.exit, 137);
    assert_int_equal(result.max_rss_bytes, 9000);
    assert_int_equal(judge("oom 1\noom_kill 1\n", "", 137).cause, CAUSE_OUT_OF_MEMORY);
    assert_int_equal(judge("oom 0\noom_kill 1\n", "oom 0\noom_kill 1\n", 137).cause, CAUSE_EXITED);
    assert_int_equal(judge("oom 1\noom_kill 1\n", "oom 0\noom_kill 0\n", 1).cause, CAUSE_EXITED);
    assert_int_equal(judge("max 9\noom 1\n", "max 9\noom 1\n", 0).cause, CAUSE_EXITED);
}

RUN_TESTS(IN_MOCK_ROOT(limits_memory_and_swap_and_has_the_whole_task_killed),
          IN_MOCK_ROOT(usage_covers_all_processes_and_no_page_cache),
          IN_MOCK_ROOT(only_its_own_limit_makes_a_task_out_of_memory))
