#include "support/test.h"

#include "falcon/exec/host_locks.h"
#include "support/mock_root.h"

static size_t warnings;

static void count_warning(void *context, const char *text)
{
    assert_contains(text, "may get the same GPUs");
    warnings++;
}

static struct host_locks *create(const char *environment, struct span ids, bool with_gpus)
{
    mock_root_set_environment(environment);
    AUTO(inventory_free) struct inventory inventory = {0};
    buf_add(&inventory.gpu_ids, ids);
    return host_locks_create(&inventory, with_gpus, count_warning);
}

static bool try_lock(struct host_locks *locks, enum binding_kind kind, unsigned number)
{
    return host_locks_for_binding(locks).try_lock(locks, kind, number, 0);
}

/* Returns whether a new executor, whose only GPU is `id`, gets it. */
static bool gets_gpu(const char *environment, struct span id, bool with_gpus)
{
    struct host_locks *locks = create(environment, id, with_gpus);
    bool has_locked = try_lock(locks, BINDING_GPU, 0);
    host_locks_destroy(locks);
    return has_locked;
}

TEST(a_gpu_is_locked_by_its_id_within_a_level_and_an_allocation)
{
    struct host_locks *first = create("FALCON_DIR=state", BYTES("4\0005\0"), true);
    assert_true(try_lock(first, BINDING_GPU, 1));
    assert_false(gets_gpu("FALCON_DIR=state", BYTES("5\0"), true));
    assert_true(gets_gpu("FALCON_DIR=state", BYTES("1\0"), true));
    assert_true(gets_gpu("FALCON_DIR=state", BYTES("5\0"), false));
    assert_true(gets_gpu("FALCON_DIR=state FALCON_GPU_LEVEL=1", BYTES("5\0"), true));
    assert_false(gets_gpu("FALCON_DIR=state FALCON_GPU_LEVEL=x", BYTES("5\0"), true));
    assert_true(gets_gpu("FALCON_DIR=state SLURM_JOB_ID=7", BYTES("5\0"), true));
    host_locks_for_binding(first).unlock(first, BINDING_GPU, 1);
    assert_true(gets_gpu("FALCON_DIR=state", BYTES("5\0"), true));
    host_locks_destroy(first);
}

TEST(without_a_state_directory_it_warns_once_and_grants_gpus)
{
    mock_root_put("file", "");
    struct host_locks *locks = create("FALCON_DIR=file/state", BYTES("0\0001\0"), true);
    warnings = 0;
    assert_true(try_lock(locks, BINDING_GPU, 0));
    assert_true(try_lock(locks, BINDING_GPU, 1));
    assert_int_equal(warnings, 1);
    host_locks_destroy(locks);
}

/* No real executor is nested as deeply as these. */
TEST(a_cpu_is_locked_whatever_the_state_directory)
{
    struct host_locks *first = create("FALCON_DIR=a FALCON_CPU_LEVEL=900", BYTES(""), false);
    struct host_locks *second = create("FALCON_DIR=b FALCON_CPU_LEVEL=900", BYTES(""), false);
    struct host_locks *nested = create("FALCON_DIR=a FALCON_CPU_LEVEL=901", BYTES(""), false);
    assert_true(try_lock(first, BINDING_CPU, 3));
    assert_false(try_lock(second, BINDING_CPU, 3));
    assert_true(try_lock(second, BINDING_CPU, 4));
    assert_true(try_lock(nested, BINDING_CPU, 3));
    host_locks_destroy(first);
    assert_true(try_lock(second, BINDING_CPU, 3));
    host_locks_destroy(second);
    host_locks_destroy(nested);
}

TEST(a_cpu_is_shared_only_with_as_many_as_are_allowed)
{
    struct binding_locks all[3];
    for (unsigned i = 0; i < 3; i++) {
        all[i] = host_locks_for_binding(create("FALCON_CPU_LEVEL=902", BYTES(""), false));
        assert_true(!i || !all[i].try_lock(all[i].context, BINDING_CPU, 3, i - 1));
        assert_true(all[i].try_lock(all[i].context, BINDING_CPU, 3, i));
    }
    all[0].unlock(all[0].context, BINDING_CPU, 3);
    all[2].unlock(all[2].context, BINDING_CPU, 3);
    assert_false(all[0].try_lock(all[0].context, BINDING_CPU, 3, 0));
    assert_true(all[0].try_lock(all[0].context, BINDING_CPU, 3, 1));
    for (unsigned i = 0; i < 3; i++)
        host_locks_destroy(all[i].context);
}

RUN_TESTS(IN_MOCK_ROOT(a_cpu_is_shared_only_with_as_many_as_are_allowed),
          IN_MOCK_ROOT(a_gpu_is_locked_by_its_id_within_a_level_and_an_allocation),
          IN_MOCK_ROOT(without_a_state_directory_it_warns_once_and_grants_gpus),
          IN_MOCK_ROOT(a_cpu_is_locked_whatever_the_state_directory))
