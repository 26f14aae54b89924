#include "support/test.h"

#include "io/sorter.h"

/* Batches of 1 KB make some 300 runs, which take three passes to merge. */
TEST(records_are_sorted_stably_across_runs)
{
    enum { COUNT = 30000 };
    static char large[200000];
    static int64_t keys[COUNT];
    struct sorter *sorter = sorter_create(1024);
    struct error error;
    uint64_t seed = 1;
    for (uint32_t i = 0; i < COUNT; i++) {
        keys[i] = ((int64_t)test_random(&seed, 500) - 250) * (INT64_MAX / 250);
        memcpy(large, &i, sizeof i);
        sorter_add(sorter, keys[i], (struct span){large, i % 10000 ? sizeof i : sizeof large});
    }
    assert_true(sorter_finish(sorter, &error));
    uint32_t count = 0;
    int64_t key = 0;
    struct span record;
    for (uint32_t index = 0, last = 0; sorter_next(sorter, &key, &record); last = index, count++) {
        memcpy(&index, record.data, sizeof index);
        assert_true(key == keys[index]);
        assert_int_equal(record.size, index % 10000 ? sizeof index : sizeof large);
        assert_true(!count || key > keys[last] || (key == keys[last] && index > last));
    }
    assert_int_equal(count, COUNT);
    sorter_destroy(sorter);
}

RUN_TESTS(cmocka_unit_test(records_are_sorted_stably_across_runs))
