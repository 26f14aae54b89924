#include "support/test.h"

#include "falcon/submit/halt.h"

TEST(a_share_of_a_vast_job_is_reached_only_by_that_share)
{
    const uint64_t total = UINT64_C(1) << 63;
    struct halt halt;
    struct error error;
    assert_true(halt_set_option(&halt, "now,fail=50%", &error));
    assert_false(halt_is_due(&halt, 1, 1, total));
    assert_false(halt_is_due(&halt, total / 2 - 1, total, total));
    assert_true(halt_is_due(&halt, total / 2, total, total));
}

RUN_TESTS(cmocka_unit_test(a_share_of_a_vast_job_is_reached_only_by_that_share))
