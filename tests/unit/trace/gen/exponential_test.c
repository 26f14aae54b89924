#include "support/test.h"

#include "near.h"
#include "trace/gen/exponential.h"

TEST(exponential_numbers_follow_the_curve_into_its_tail)
{
    enum { COUNT = 4000000, BINS = 48 };
    const double width = 0.25;
    double counts[BINS + 1] = {0};
    struct random random = {1};
    for (size_t i = 0; i < COUNT; i++)
        counts[(int)fmin(exponential_draw(&random) / width, BINS)]++;
    for (int bin = 0; bin < BINS; bin++) {
        double expected = COUNT * (exp(-bin * width) - exp(-(bin + 1) * width));
        assert_near(counts[bin], expected, 4 * sqrt(expected));
    }
}

RUN_TESTS(cmocka_unit_test(exponential_numbers_follow_the_curve_into_its_tail))
