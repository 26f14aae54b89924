#include "support/test.h"

#include "near.h"
#include "trace/gen/zipf.h"

enum { DRAWS = 200000 };

TEST(popularity_follows_zipfs_law)
{
    enum { COUNT = 12 };
    const double skews[] = {0, 0.5, 1, 1.000001, 2.5, 1000};
    struct random random = {1};
    for (size_t i = 0; i < ARRAY_LENGTH(skews); i++) {
        struct zipf zipf = zipf_make(COUNT, skews[i]);
        double counts[COUNT + 1] = {0};
        double total = 0;
        for (size_t j = 0; j < DRAWS; j++) {
            uint64_t rank = zipf_draw(&zipf, &random);
            assert_in_range(rank, 1, COUNT);
            counts[rank]++;
        }
        for (int rank = 1; rank <= COUNT; rank++)
            total += pow(rank, -skews[i]);
        for (int rank = 1; rank <= COUNT; rank++) {
            double expected = DRAWS * pow(rank, -skews[i]) / total;
            assert_near(counts[rank], expected, 4 * sqrt(expected));
        }
    }
}

RUN_TESTS(cmocka_unit_test(popularity_follows_zipfs_law))
