#include "support/test.h"

#include "base/histogram.h"

TEST(percentiles_are_within_their_stated_error)
{
    struct histogram *histogram = mem_new(struct histogram);
    assert_int_equal(histogram_percentile(histogram, 99), 0);
    for (uint64_t i = 1; i <= 100; i++)
        histogram_add(histogram, i * i * i * i * i);
    for (uint64_t i = 1; i <= 100; i++) {
        uint64_t exact = i * i * i * i * i;
        assert_in_range(histogram_percentile(histogram, (unsigned)i), exact - exact / 250,
                        exact + exact / 250);
    }
    histogram_add(histogram, UINT64_MAX);
    assert_true(histogram_percentile(histogram, 100) > UINT64_MAX - UINT64_MAX / 250);
    free(histogram);
}

RUN_TESTS(cmocka_unit_test(percentiles_are_within_their_stated_error))
