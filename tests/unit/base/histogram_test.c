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

TEST(a_histogram_is_exact_for_values_that_stand_apart)
{
    struct histogram *histogram = mem_new(struct histogram);
    for (uint64_t i = 0; i < 1000; i++)
        histogram_add(histogram, i < 500 ? 1234567891 : i < 999 ? 2000000003 : 7000000001);
    assert_int_equal(histogram_percentile(histogram, 0), 1234567891);
    assert_int_equal(histogram_percentile(histogram, 50), 1234567891);
    assert_int_equal(histogram_percentile(histogram, 99.9), 2000000003);
    assert_int_equal(histogram_percentile(histogram, 99.91), 7000000001);
    assert_int_equal(histogram_mean(histogram) * 1000 + 0.5,
                     500 * 1234567891L + 499 * 2000000003L + 7000000001);
    free(histogram);
}

RUN_TESTS(cmocka_unit_test(a_histogram_is_exact_for_values_that_stand_apart),
          cmocka_unit_test(percentiles_are_within_their_stated_error))
