#include "support/test.h"

#include "base/number.h"

TEST(numbers_are_read_whole_or_not_at_all)
{
    uint64_t value = 0;
    struct error error;
    assert_true(number_parse("010", 1, 10, &value, &error));
    assert_int_equal(value, 10);
    const char *bad[] = {"",   "0",  "11",  "-1",  "+1",
                         " 1", "1 ", "1.0", "0x1", "18446744073709551617"};
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_false(number_parse(bad[i], 1, 10, &value, &error));
}

TEST(durations_take_units)
{
    int64_t ns = 0;
    struct error error;
    assert_true(number_parse_duration("1.5ms", &ns, &error) && ns == 1500000);
    assert_true(number_parse_duration("2", &ns, &error) && ns == 2000000000);
    assert_true(number_parse_duration("2m", &ns, &error) && ns == 120000000000);
    const char *bad[] = {"", "s", "-1s", "1 s", "1e3", "0x1", "nan", "1.2.3", "1x", "99999999999d"};
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_false(number_parse_duration(bad[i], &ns, &error));
}

RUN_TESTS(cmocka_unit_test(numbers_are_read_whole_or_not_at_all),
          cmocka_unit_test(durations_take_units))
