#include "support/test.h"

#include "sim/cluster/resources.h"

TEST(the_count_is_how_often_a_need_can_be_taken_while_it_fits)
{
    uint64_t seed = 1;
    for (int round = 0; round < 10000; round++) {
        struct resources need = {.cpus = test_random(&seed, 4), .memory = test_random(&seed, 6)};
        struct resources room = {.cpus = test_random(&seed, 12), .memory = test_random(&seed, 20)};
        uint32_t most = test_random(&seed, 9), count = 0;
        for (struct resources left = room; count < most && resources_fit(need, left); count++)
            left = resources_add(left, -1, need);
        assert_int_equal(resources_count(need, room, most), count);
    }
}

RUN_TESTS(cmocka_unit_test(the_count_is_how_often_a_need_can_be_taken_while_it_fits))
