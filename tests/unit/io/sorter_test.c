#include "support/test.h"

#include "base/random.h"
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

/* Each is a start of one text, from none of it to all, and every third ends in another byte. */
static struct span record_of(uint32_t index, struct buf *out)
{
    static const char text[] = "a start that many records have in common";
    out->size = 0;
    buf_add(out, (struct span){text, random_mix(index) % sizeof text});
    if (index % 3 == 0)
        buf_add_byte(out, (char)index);
    return buf_span(out);
}

TEST(records_that_start_alike_come_back_whole)
{
    enum { COUNT = 5000, STRIDE = 7 };
    struct sorter *sorter = sorter_create(1024);
    struct buf scratch = {0};
    struct error error;
    for (uint32_t i = 0; i < COUNT; i++)
        sorter_add(sorter, i * STRIDE % COUNT, record_of(i * STRIDE % COUNT, &scratch));
    assert_true(sorter_finish(sorter, &error));
    for (int pass = 0; pass < 2; pass++, sorter_rewind(sorter)) {
        uint32_t count = 0;
        int64_t key = 0;
        for (struct span record; sorter_next(sorter, &key, &record); count++)
            assert_true(key == count && span_equal(record, record_of(count, &scratch)));
        assert_int_equal(count, COUNT);
    }
    buf_free(&scratch);
    sorter_destroy(sorter);
}

RUN_TESTS(cmocka_unit_test(records_are_sorted_stably_across_runs),
          cmocka_unit_test(records_that_start_alike_come_back_whole))
