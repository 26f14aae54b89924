#include "support/test.h"

#include <math.h>

#include "plot/unit.h"

TEST(numbers_get_the_unit_that_suits_them)
{
    static const struct {
        double value;
        enum unit unit;
        const char *text;
    } cases[] = {
        {0, UNIT_SECONDS, "0"},           {250e-6, UNIT_SECONDS, "250 us"},
        {999.9e-6, UNIT_SECONDS, "1 ms"}, {-0.0123456, UNIT_SECONDS, "-12.3 ms"},
        {90, UNIT_SECONDS, "1.5 min"},    {864000, UNIT_SECONDS, "10 d"},
        {0.002, UNIT_PLAIN, "0.002"},     {2.3e6, UNIT_PLAIN, "2.3M"},
        {999.6, UNIT_PLAIN, "1k"},        {0.805, UNIT_SHARE, "80.5%"},
        {NAN, UNIT_SHARE, "-"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_string_equal(unit_format(cases[i].value, cases[i].unit).text, cases[i].text);
}

RUN_TESTS(cmocka_unit_test(numbers_get_the_unit_that_suits_them))
