#include "support/test.h"

#include "base/tournament.h"

TEST(a_ranking_finds_the_lowest_number_with_the_least_key)
{
    uint64_t seed = 3;
    for (uint32_t count = 1; count <= 20; count++) {
        int64_t keys[20];
        struct tournament ranking = tournament_create(count);
        for (uint32_t i = 0; i < count; i++)
            keys[i] = TOURNAMENT_LAST;
        for (int round = 0; round < 300; round++) {
            uint32_t number = test_random(&seed, count);
            keys[number] = (int32_t)test_random(&seed, 7) - 3;
            tournament_set(&ranking, number, keys[number]);
            uint32_t first = 0;
            for (uint32_t i = 0; i < count; i++)
                first = keys[i] < keys[first] ? i : first;
            assert_int_equal(tournament_first(&ranking), first);
            assert_int_equal(tournament_first_key(&ranking), keys[first]);
            assert_int_equal(tournament_key(&ranking, number), keys[number]);
        }
        tournament_free(&ranking);
    }
}

RUN_TESTS(cmocka_unit_test(a_ranking_finds_the_lowest_number_with_the_least_key))
