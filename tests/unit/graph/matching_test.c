/* Compares maximum-weight matchings with brute force, on random graphs. */
#include "support/test.h"

#include <sys/param.h>

#include "graph/matching.h"
#include "unit/graph/square.h"

/* Matches the rows from `left` on with the columns that are not in the bit set `used`. */
static __int128 heaviest_by_brute_force(const struct square *square, uint32_t left, unsigned used)
{
    __int128 best = 0;
    for (uint32_t right = 0; left < square->nodes && right < square->nodes; right++) {
        if (used >> right & 1)
            continue;
        __int128 weight = square->weight[left][right] +
                          heaviest_by_brute_force(square, left + 1, used | 1U << right);
        best = MAX(best, weight);
    }
    return best;
}

static __int128 heaviest_found(struct matcher *matcher, const struct square *square)
{
    uint32_t first[NODES_MAX + 1] = {0}, rights[ARCS_MAX], chosen[NODES_MAX], count = 0;
    int64_t weights[ARCS_MAX];
    for (uint32_t left = 0; left < square->nodes; first[++left] = count) {
        for (uint32_t right = 0; right < square->nodes; right++) {
            weights[count] = square->weight[left][right];
            rights[count] = right;
            count += weights[count] > 0;
        }
    }
    matcher_find_heaviest(matcher, &(struct bigraph){square->nodes, first, rights}, weights,
                          chosen);
    __int128 weight = 0;
    unsigned used = 0;
    for (uint32_t left = 0; left < square->nodes; left++) {
        if (chosen[left] == MATCHING_NONE)
            continue;
        assert_true(chosen[left] >= first[left] && chosen[left] < first[left + 1]);
        assert_false(used >> rights[chosen[left]] & 1);
        used |= 1U << rights[chosen[left]];
        weight += weights[chosen[left]];
    }
    return weight;
}

TEST(no_matching_is_heavier_than_the_one_found)
{
    uint64_t seed = 1;
    struct matcher *matcher = matcher_create(NODES_MAX);
    for (int trial = 0; trial < 4000; trial++) {
        struct square square = random_square(&seed);
        assert_true(heaviest_found(matcher, &square) == heaviest_by_brute_force(&square, 0, 0));
    }
    matcher_destroy(matcher);
}

RUN_TESTS(cmocka_unit_test(no_matching_is_heavier_than_the_one_found))
