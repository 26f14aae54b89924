#include "support/test.h"

#include "io/spool.h"

static bool gather(void *out, struct span piece, struct error *error)
{
    buf_add(out, piece);
    return true;
}

TEST(spools_that_share_a_file_keep_their_own_bytes)
{
    enum { SPOOLS = 5 };
    struct spool_pool *pool = spool_pool_create(20000);
    struct spool *spools[SPOOLS] = {0};
    struct buf expected[SPOOLS] = {0};
    struct error error;
    uint64_t seed = 1;
    for (int step = 0; step < 3000 + SPOOLS; step++) {
        size_t i = step < 3000 ? test_random(&seed, SPOOLS) : (size_t)step % SPOOLS;
        if (step >= 3000 || test_random(&seed, 40) == 0) {
            struct buf actual = {0};
            assert_true(spool_each(spools[i], gather, &actual, &error));
            assert_span_equal(buf_span(&actual), buf_span(&expected[i]));
            buf_free(&actual);
            buf_free(&expected[i]);
            spool_destroy(spools[i]);
            spools[i] = NULL;
            continue;
        }
        size_t before = expected[i].size;
        for (uint32_t size = test_random(&seed, 9000); size; size--)
            buf_add_byte(&expected[i], (char)test_random(&seed, 256));
        spools[i] = spools[i] ? spools[i] : spool_create(pool);
        assert_true(spool_append(spools[i], span_skip(buf_span(&expected[i]), before), &error));
    }
    spool_pool_destroy(pool);
}

RUN_TESTS(cmocka_unit_test(spools_that_share_a_file_keep_their_own_bytes))
