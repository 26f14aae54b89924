#include "support/test.h"

#include <signal.h>
#include <sys/resource.h>

#include "falcon/submit/output/spill.h"

enum { OUTPUT_SIZE = 2000 };

static struct spool *filled(struct spool_pool *pool, uint64_t seq)
{
    char bytes[OUTPUT_SIZE / 2];
    struct error error;
    struct spool *spool = spool_create(pool);
    memset(bytes, (char)seq, sizeof bytes);
    assert_true(spool_append(spool, (struct span){bytes, sizeof bytes}, &error));
    return spool;
}

static bool add(struct spill *spill, struct spool_pool *pool, uint64_t seq)
{
    struct task_record *task = task_create(seq);
    task_set_script(task, span_of("true"));
    task->node = mem_strdup("node");
    task->output_bytes = seq;
    task->outputs[0] = (struct task_output){filled(pool, seq), filled(pool, seq)};
    bool added = spill_add(spill, task);
    task_output_destroy_task(task);
    return added;
}

static void expect(struct spill *spill, struct spool_pool *pool, uint64_t seq)
{
    struct error error;
    struct buf output = {0};
    assert_int_equal(spill->first, seq);
    struct task_record *task = spill_take(spill, pool, &error);
    assert_non_null(task);
    assert_int_equal(task->seq, seq);
    assert_int_equal(task->output_bytes, seq);
    assert_true(spool_read(task->outputs[0].ready, 0, SIZE_MAX, &output, &error));
    assert_int_equal(output.size, OUTPUT_SIZE);
    assert_int_equal(output.data[OUTPUT_SIZE - 1], (char)seq);
    buf_free(&output);
    task_output_destroy_task(task);
}

/* The spill is never empty, so it frees the space of old records while later ones remain. */
TEST(tasks_come_back_in_order_however_they_were_added)
{
    enum { BLOCK = 701, BLOCKS = 12, GAP = 100 };
    struct spill *spill = &(struct spill){0};
    struct spool_pool *pool = spool_pool_create(1 << 20);
    uint64_t seed = 1;
    for (uint64_t block = 0; block <= BLOCKS; block++) {
        uint64_t stride = 1 + test_random(&seed, BLOCK - 1); /* a permutation, as BLOCK is prime */
        for (uint64_t i = 0; block < BLOCKS && i < BLOCK; i++)
            assert_true(add(spill, pool, 1 + GAP * (block * BLOCK + (i + 1) * stride % BLOCK)));
        for (uint64_t i = 0; block > 0 && i < BLOCK; i++)
            expect(spill, pool, 1 + GAP * ((block - 1) * BLOCK + i));
    }
    assert_int_equal(spill->first, 0);
    spill_free(spill);
    spool_pool_destroy(pool);
}

TEST(a_full_disk_loses_no_task_and_is_tried_again_once_the_spill_is_empty)
{
    struct spill *spill = &(struct spill){0};
    struct spool_pool *pool = spool_pool_create(1 << 20);
    struct rlimit before;
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, before.rlim_max});
    uint64_t refused = 1;
    while (refused < 100 && add(spill, pool, refused))
        refused++;
    setrlimit(RLIMIT_FSIZE, &before);
    assert_in_range(refused, 40, 50);
    for (uint64_t seq = 1; seq < refused; seq++)
        expect(spill, pool, seq);
    assert_true(add(spill, pool, refused));
    expect(spill, pool, refused);
    spill_free(spill);
    spool_pool_destroy(pool);
}

RUN_TESTS(cmocka_unit_test(tasks_come_back_in_order_however_they_were_added),
          cmocka_unit_test(a_full_disk_loses_no_task_and_is_tried_again_once_the_spill_is_empty))
