#include "support/test.h"

#include "sim/placement/rate_limiter.h"

TEST(costs_of_under_a_nanosecond_add_up)
{
    const struct scheduler scheduler = {.options = {&packet_rate_options}};
    struct scenario scenario = scenario_default(&scheduler);
    struct rate_limiter limiter = rate_limiter_create(&(struct sim){.scenario = &scenario}, 4e9);
    assert_int_equal(rate_limiter_take(&limiter, 0, 3), 0);
    assert_int_equal(rate_limiter_take(&limiter, 0, 1), 1);
    assert_int_equal(rate_limiter_take(&limiter, 0, 4000), 1001);
    assert_int_equal(rate_limiter_take(&limiter, 1000, 0), 1);
    assert_int_equal(rate_limiter_take(&limiter, 2000, 8), 2);
}

RUN_TESTS(cmocka_unit_test(costs_of_under_a_nanosecond_add_up))
