#include "support/test.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "io/file.h"
#include "net/cpu.h"
#include "net/slurm.h"
#include "support/mock_root.h"

#define STEP "SLURM_CPUS_ON_NODE=8 SLURM_MEM_PER_CPU=10 SLURM_STEP_TASKS_PER_NODE=2(x3),1,16 "

TEST(the_tasks_on_a_node_share_its_cpus_and_memory)
{
    static const struct {
        const char *environment;
        unsigned cpus;
        uint64_t mib;
    } cases[] = {
        {"SLURM_CPUS_ON_NODE=8 SLURM_MEM_PER_NODE=500", 8, 500},
        {"SLURM_MEM_PER_GPU=100 SLURM_GPUS_ON_NODE=3", UINT_MAX, 300},
        {STEP "SLURM_NODEID=2", 4, 40},
        {STEP "SLURM_NODEID=3", 8, 80},
        {STEP "SLURM_NODEID=4", 1, 5},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        mock_root_set_environment(cases[i].environment);
        assert_int_equal(slurm_cpus(), cases[i].cpus);
        assert_int_equal(slurm_memory_bytes(), cases[i].mib << 20);
    }
    assert_int_equal(cpu_count(), 1);
    mock_root_set_environment("SLURM_CPUS_ON_NODE=many SLURM_MEM_PER_NODE=0");
    assert_int_equal(slurm_cpus(), UINT_MAX);
    assert_int_equal(slurm_memory_bytes(), UINT64_MAX);
}

static void mock_squeue(const char *script)
{
    mock_root_put("bin/squeue", file_path("#!/bin/sh\n%s\n", script).text);
    assert_int_equal(chmod("bin/squeue", 0700), 0);
    mock_root_set_environment("SLURM_JOB_ID=8 PATH=bin:/bin SQUEUE_PARTITION=other");
}

static int64_t time_left(void)
{
    struct error error;
    int64_t left = -1;
    assert_true(slurm_time_left(60 * SECOND, &left, &error));
    return left;
}

static void expect_failure(int64_t timeout_ns, const char *cause)
{
    struct error error;
    assert_false(slurm_time_left(timeout_ns, &(int64_t){0}, &error));
    assert_contains(error.text, "cannot tell when Slurm job 8 ends");
    assert_contains(error.text, cause);
}

static void set_end(int64_t seconds_from_now)
{
    mock_root_set_environment(file_path("SLURM_JOB_ID=8 PATH=absent SLURM_JOB_END_TIME=%" PRId64,
                                        clock_date() / SECOND + seconds_from_now)
                                  .text);
}

TEST(a_newer_slurm_states_the_end)
{
    assert_int_equal(time_left(), NEVER);
    set_end(3600);
    assert_in_range(time_left(), 3500 * SECOND, 3600 * SECOND);
    set_end(-5);
    assert_int_equal(time_left(), 0);
    set_end(INT64_C(365) * 24 * 3600);
    assert_int_equal(time_left(), NEVER);
}

TEST(an_older_slurm_is_asked)
{
    mock_squeue("echo 8 2-03:04:05");
    assert_int_equal(time_left(), (((2 * 24 + 3) * 60 + 4) * 60 + 4) * SECOND);
    mock_squeue("echo 81 9:00; echo 8 1:10:00; echo 9 0:07");
    assert_int_equal(time_left(), 4199 * SECOND);
    mock_squeue("[ -n \"$SQUEUE_PARTITION\" ] || echo 8 UNLIMITED");
    assert_int_equal(time_left(), NEVER);
    mock_squeue("if [ -e asked ]; then echo 8 0:30; else : >asked; exit 1; fi");
    assert_int_equal(time_left(), 29 * SECOND);
}

TEST(a_failure_is_not_taken_for_no_limit)
{
    mock_root_set_environment("SLURM_JOB_ID=8 PATH=absent");
    expect_failure(SECOND, "cannot run squeue");
    mock_squeue("exec sleep 60");
    expect_failure(10 * MILLISECOND, "does not answer");
    mock_squeue("echo 8 INVALID; echo 8 12; echo 'Socket timed out' >&2; exit 1");
    expect_failure(60 * SECOND, "squeue says 'Socket timed out'");
}

RUN_TESTS(IN_MOCK_ROOT(the_tasks_on_a_node_share_its_cpus_and_memory),
          IN_MOCK_ROOT(a_newer_slurm_states_the_end), IN_MOCK_ROOT(an_older_slurm_is_asked),
          IN_MOCK_ROOT(a_failure_is_not_taken_for_no_limit))
