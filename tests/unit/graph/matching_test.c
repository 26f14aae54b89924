#include "support/test.h"

#include <sys/param.h>

#include "graph/birkhoff.h"
#include "graph/matching.h"

enum { NODES_MAX = 7, ARCS_MAX = NODES_MAX * NODES_MAX };

/* A weight of 0 is no arc. */
struct square {
    uint32_t nodes;
    int64_t weight[NODES_MAX][NODES_MAX];
};

/* Of the rows from `left` on, with the columns that are not in `used`. */
static __int128 heaviest_by_trial(const struct square *square, uint32_t left, unsigned used)
{
    __int128 best = 0;
    for (uint32_t right = 0; left < square->nodes && right < square->nodes; right++) {
        if (used >> right & 1)
            continue;
        __int128 weight =
            square->weight[left][right] + heaviest_by_trial(square, left + 1, used | 1U << right);
        best = MAX(best, weight);
    }
    return best;
}

static int64_t widest_by_trial(const struct square *square, uint32_t left, unsigned used)
{
    int64_t best = left < square->nodes ? 0 : INT64_MAX;
    for (uint32_t right = 0; left < square->nodes && right < square->nodes; right++) {
        if (used >> right & 1 || square->weight[left][right] <= best)
            continue;
        int64_t others = widest_by_trial(square, left + 1, used | 1U << right);
        best = MAX(best, MIN(square->weight[left][right], others));
    }
    return best;
}

/* Sparse or full, and with many ties or huge weights. */
static struct square random_square(uint64_t *seed)
{
    struct square square = {.nodes = 1 + test_random(seed, NODES_MAX)};
    uint32_t density = 1 + test_random(seed, 4), range = test_random(seed, 2) ? 3 : 1000;
    int64_t unit = test_random(seed, 4) ? 1 : MATCHING_WEIGHT_MAX / range;
    for (uint32_t left = 0; left < square.nodes; left++)
        for (uint32_t right = 0; right < square.nodes; right++)
            if (test_random(seed, 4) < density)
                square.weight[left][right] = unit * (1 + test_random(seed, range));
    return square;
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
        assert_true(heaviest_found(matcher, &square) == heaviest_by_trial(&square, 0, 0));
    }
    matcher_destroy(matcher);
}

static struct birkhoff *birkhoff_of(const struct square *square, enum birkhoff_rule rule)
{
    struct birkhoff_arc arcs[ARCS_MAX];
    size_t count = 0;
    for (uint16_t left = 0; left < square->nodes; left++)
        for (uint16_t right = 0; right < square->nodes; right++)
            if (square->weight[left][right])
                arcs[count++] =
                    (struct birkhoff_arc){square->weight[left][right], left, right, right};
    return birkhoff_create(square->nodes, arcs, count, rule);
}

static void peel_to_the_end(struct square square, enum birkhoff_rule rule)
{
    struct birkhoff *birkhoff = birkhoff_of(&square, rule);
    uint32_t rights[NODES_MAX];
    for (int64_t widest; (widest = widest_by_trial(&square, 0, 0));) {
        int64_t taken = birkhoff_next(birkhoff, rights), least_left = INT64_MAX;
        int64_t power = INT64_C(1) << (63 - __builtin_clzll((uint64_t)widest));
        assert_in_range(taken, rule == BIRKHOFF_WIDEST ? widest : power, widest);
        unsigned used = 0;
        for (uint32_t left = 0; left < square.nodes; left++) {
            used |= 1U << rights[left];
            square.weight[left][rights[left]] -= taken;
            least_left = MIN(least_left, square.weight[left][rights[left]]);
        }
        assert_int_equal(used, (1U << square.nodes) - 1);
        assert_int_equal(least_left, 0);
    }
    assert_int_equal(birkhoff_next(birkhoff, rights), 0);
    birkhoff_destroy(birkhoff);
}

TEST(each_peeled_matching_is_as_wide_as_its_rule_asks)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < 3000; trial++)
        peel_to_the_end(random_square(&seed), trial % 2 ? BIRKHOFF_WIDEST : BIRKHOFF_HALVING);
}

RUN_TESTS(cmocka_unit_test(no_matching_is_heavier_than_the_one_found),
          cmocka_unit_test(each_peeled_matching_is_as_wide_as_its_rule_asks))
