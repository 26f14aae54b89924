#include "support/test.h"

#include "study/size_search.h"

/* Sizes from `sure` on meet the goal, and those below `lucky` miss it. A hash decides between. */
struct landscape {
    uint32_t lucky;
    uint32_t sure;
    uint64_t salt;
};

static bool meets(struct landscape land, uint32_t nodes)
{
    uint64_t seed = land.salt + nodes;
    return nodes >= land.sure || (nodes >= land.lucky && test_random(&seed, 2));
}

static void run_search(struct size_search *search, struct landscape land)
{
    for (struct size_search_round round; (round = size_search_next(search)).count;)
        for (size_t i = 0; i < round.count; i++)
            size_search_add(search, round.nodes[i], meets(land, round.nodes[i]));
    for (size_t i = 0; i < search->count; i++)
        assert_in_range(search->outcomes[i].nodes,
                        i ? search->outcomes[i - 1].nodes + 1 : search->least, search->most);
}

static bool is_tried_as(const struct size_search *search, uint32_t nodes, bool met)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->outcomes[i].nodes == nodes)
            return search->outcomes[i].met == met;
    return false;
}

TEST(it_finds_any_threshold_in_few_runs)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        struct size_search search = {.least = 1 + test_random(&seed, 200), .most = 100000};
        search.start = search.least + test_random(&seed, 1 << round % 16);
        uint32_t need = search.least + test_random(&seed, 1 << round % 13);
        run_search(&search, (struct landscape){need, need, 0});
        for (uint32_t step = 0; step <= SIZE_SEARCH_NEIGHBOURS; step++) {
            assert_true(is_tried_as(&search, need + step, true));
            assert_true(!step || need < search.least + step ||
                        is_tried_as(&search, need - step, false));
        }
        assert_in_range(search.count, 3, need < 2 * search.start && search.start < 400 ? 32 : 52);
        size_search_free(&search);
    }
}

TEST(among_noise_it_ends_with_a_confirmed_size_and_misses_below_the_first_that_meets)
{
    for (uint64_t salt = 0; salt < 5000; salt++) {
        struct size_search search = {.least = 10, .start = 100, .most = 2000};
        run_search(&search, (struct landscape){260, 300, salt * 1000});
        const struct size_search_outcome *first = search.outcomes;
        while (!first->met)
            first++;
        assert_true(is_tried_as(&search, first->nodes - 1, false));
        assert_true(is_tried_as(&search, first->nodes - 2, false));
        uint32_t confirmed = first->nodes;
        while (confirmed <= 300 && !(is_tried_as(&search, confirmed, true) &&
                                     is_tried_as(&search, confirmed + 1, true) &&
                                     is_tried_as(&search, confirmed + 2, true)))
            confirmed++;
        assert_in_range(confirmed, 260, 300);
        assert_true(is_tried_as(&search, confirmed - 1, false));
        size_search_free(&search);
    }
}

TEST(it_gives_up_at_the_most)
{
    struct size_search search = {.least = 3, .start = 5, .most = 1000};
    run_search(&search, (struct landscape){1001, 1001, 0});
    assert_true(is_tried_as(&search, 1000, false));
    assert_in_range(search.count, 2, 17);
    size_search_free(&search);
}

RUN_TESTS(cmocka_unit_test(it_finds_any_threshold_in_few_runs),
          cmocka_unit_test(
              among_noise_it_ends_with_a_confirmed_size_and_misses_below_the_first_that_meets),
          cmocka_unit_test(it_gives_up_at_the_most))
