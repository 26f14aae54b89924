#include "support/test.h"

#include "base/clock.h"
#include "base/decimal.h"

TEST(decimals_are_exact_to_the_nanosecond)
{
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        {"1700000000.123456789", 1700000000123456789},
        {"0.07949090003967285000001", 79490900},
        {"0.0000000015", 2},
        {"-1.5E-3", -1500000},
        {".5", 500000000},
        {"1e-400", 0},
        {"000000000000000000000012.", 12 * SECOND},
    };
    int64_t ns = 0;
    struct buf text = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++, text.size = 0) {
        assert_true(decimal_parse(span_of(cases[i].text), 9, &ns) && ns == cases[i].ns);
        decimal_write(&text, ns, 9);
        assert_true(decimal_parse(buf_span(&text), 9, &ns) && ns == cases[i].ns);
    }
    buf_free(&text);
    const char *bad[] = {"",   ".",   "-",   "e5",         "1e",   "1.2.3",
                         "1 ", "nan", "0x1", "9999999999", "1e10", "18446744073.709551617"};
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_false(decimal_parse(span_of(bad[i]), 9, &ns));
}

RUN_TESTS(cmocka_unit_test(decimals_are_exact_to_the_nanosecond))
