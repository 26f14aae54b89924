#include "support/test.h"

#include "study/size_steps.h"

TEST(sizes_rise_within_their_limits_and_include_the_peak)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        struct size_steps_demand demand = {.mean = test_random(&seed, 3000) / 7.0,
                                           .is_batch = round % 3 == 0};
        demand.peak = (uint32_t)demand.mean + 1 + test_random(&seed, 1 << round % 20);
        uint32_t least = 1 + test_random(&seed, 300);
        uint32_t peak = ((uint32_t)demand.peak + 3) / 4;
        uint32_t nodes[SIZE_STEPS_MAX];
        size_t count = size_steps_make(demand, 4, least, 100000, nodes);
        assert_in_range(count, 2 - demand.is_batch, SIZE_STEPS_MAX);
        assert_true(!demand.is_batch || nodes[0] == least);
        bool has_peak = peak < least || peak > 100000;
        for (size_t i = 0; i < count; i++) {
            assert_in_range(nodes[i], i ? nodes[i - 1] + 1 : least, 100000);
            has_peak |= nodes[i] == peak;
        }
        assert_true(has_peak);
    }
}

RUN_TESTS(cmocka_unit_test(sizes_rise_within_their_limits_and_include_the_peak))
