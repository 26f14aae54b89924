#include "support/test.h"

#include "near.h"
#include "trace/gen/generator.h"

enum { DRAWS = 200000 };

TEST(arrivals_keep_their_rate_at_less_than_a_nanosecond_apart)
{
    struct error error;
    for (uint32_t size = 1; size <= 2; size++) {
        struct generator_options options = {DRAWS, "1ms", .rate = 5e9, .job_size = size};
        struct trace *trace = generator_open(&options, &error);
        assert_near((double)trace_extent(trace)->last_submit, DRAWS / 5.0, DRAWS / 500.0);
        assert_near(trace_extent(trace)->work_s, DRAWS / 1000.0, 1e-9);
        trace_close(trace);
    }
}

RUN_TESTS(cmocka_unit_test(arrivals_keep_their_rate_at_less_than_a_nanosecond_apart))
