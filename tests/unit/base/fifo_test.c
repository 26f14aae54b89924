#include "support/test.h"

#include "base/fifo.h"

TEST(a_fifo_keeps_its_order_as_it_wraps_and_grows)
{
    struct fifo fifo = {0};
    uint64_t seed = 1;
    uint32_t pushed = 0;
    uint32_t popped = 0;
    for (int i = 0; i < 20000; i++) {
        if (pushed == popped || test_random(&seed, 100) < 53)
            fifo_push(&fifo, uint32_t, pushed++);
        else
            assert_int_equal(fifo_pop(&fifo, uint32_t), popped++);
        assert_int_equal(fifo.count, pushed - popped);
        if (fifo.count)
            assert_int_equal(fifo_at(&fifo, uint32_t, fifo.count - 1), pushed - 1);
    }
    fifo_free(&fifo);
}

RUN_TESTS(cmocka_unit_test(a_fifo_keeps_its_order_as_it_wraps_and_grows))
