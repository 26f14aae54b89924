#include "support/test.h"

#include "near.h"
#include "trace/gen/distribution.h"

enum { DRAWS = 200000 };

TEST(each_distribution_has_its_mean_and_its_tail)
{
    static const struct {
        const char *text;
        double mean_us, mark_us, share_above;
    } cases[] = {
        {"250us", 250, 250, 0},
        {"fixed:1ms", 1000, 999, 1},
        {"bimodal", 300, 100, 0.5},
        {"trimodal", 283.33, 250, 0.3333},
        {"1us=6,5us=0,11us=3,21us", 6, 1, 0.4},
        {"exp:250us", 250, 500, 0.1353},       /* e^-2 */
        {"pareto:300us,3", 300, 400, 0.125},   /* (200 / 400)^3 */
        {"lognormal:100us", 100, 100, 0.3085}, /* half a sigma above the median */
    };
    struct error error;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct distribution *distribution = distribution_parse(cases[i].text, &error);
        struct random random = {i};
        double sum = 0;
        double above = 0;
        for (size_t j = 0; j < DRAWS; j++) {
            double us = (double)distribution_draw(distribution, &random) / 1000;
            sum += us;
            above += us > cases[i].mark_us;
        }
        assert_near(sum / DRAWS, cases[i].mean_us, cases[i].mean_us / 100);
        assert_near(above / DRAWS, cases[i].share_above, 0.004);
        distribution_destroy(distribution);
    }
    const char *bad[] = {"",          "exp", "exp:0", "exp:1,2", "pareto:1,1",
                         "bimodal:1", "1=0", "1,,2",  "-1"};
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_null(distribution_parse(bad[i], &error));
}

RUN_TESTS(cmocka_unit_test(each_distribution_has_its_mean_and_its_tail))
