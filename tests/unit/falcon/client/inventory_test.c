#include "support/test.h"

#include "base/clock.h"
#include "falcon/client/inventory.h"
#include "support/mock_root.h"

#define ALLOCATION                                                                                 \
    "SLURM_JOB_ID=8 SLURM_CPUS_ON_NODE=1 SLURM_MEM_PER_NODE=3 CUDA_VISIBLE_DEVICES=GPU-a,GPU-b "   \
    "PATH=absent"

TEST(what_is_not_stated_is_found_without_asking_squeue)
{
    struct error error;
    AUTO(inventory_free) struct inventory inventory = {0};
    mock_root_set_environment(ALLOCATION);
    assert_true(inventory_find(&inventory, false, &error));
    const struct amounts expected = {
        .cpus = 1, .memory_bytes = 3 << 20, .gpus = 2, .time_ns = NEVER};
    assert_true(amounts_are_equal(&inventory.capacity, &expected));
    assert_span_equal(buf_span(&inventory.gpu_ids), BYTES("GPU-a\0GPU-b\0"));
}

TEST(what_is_stated_stays)
{
    struct error error;
    const struct amounts stated = {.cpus = 900, .memory_bytes = 5 << 20, .time_ns = SECOND};
    AUTO(inventory_free) struct inventory inventory = {.capacity = stated};
    mock_root_set_environment(ALLOCATION);
    assert_true(inventory_set_gpus(&inventory, "0,1", &error));
    assert_true(inventory_set_gpus(&inventory, "none", &error));
    assert_true(inventory_find(&inventory, true, &error));
    assert_true(amounts_are_equal(&inventory.capacity, &stated));
}

TEST(an_unknown_end_fits_only_tasks_that_request_no_time)
{
    struct error error;
    AUTO(inventory_free) struct inventory inventory = {0};
    mock_root_set_environment(ALLOCATION);
    assert_false(inventory_find(&inventory, true, &error));
    assert_true(amounts_fit(&(struct amounts){.gpus = 2}, &inventory.capacity));
    assert_false(amounts_fit(&(struct amounts){.time_ns = MILLISECOND}, &inventory.capacity));
}

RUN_TESTS(IN_MOCK_ROOT(what_is_not_stated_is_found_without_asking_squeue),
          IN_MOCK_ROOT(what_is_stated_stays),
          IN_MOCK_ROOT(an_unknown_end_fits_only_tasks_that_request_no_time))
