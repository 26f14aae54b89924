/* Compares each matching of a decomposition with brute force, on random graphs. */
#include "support/test.h"

#include <sys/param.h>

#include "graph/birkhoff.h"
#include "unit/graph/square.h"

static int64_t widest_by_brute_force(const struct square *square, uint32_t left, unsigned used)
{
    int64_t best = left < square->nodes ? 0 : INT64_MAX;
    for (uint32_t right = 0; left < square->nodes && right < square->nodes; right++) {
        if (used >> right & 1 || square->weight[left][right] <= best)
            continue;
        int64_t others = widest_by_brute_force(square, left + 1, used | 1U << right);
        best = MAX(best, MIN(square->weight[left][right], others));
    }
    return best;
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

static void check_decomposition(struct square square, enum birkhoff_rule rule)
{
    struct birkhoff *birkhoff = birkhoff_of(&square, rule);
    uint32_t rights[NODES_MAX];
    for (int64_t widest; (widest = widest_by_brute_force(&square, 0, 0));) {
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

TEST(each_birkhoff_matching_is_as_wide_as_its_rule_asks)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < 3000; trial++)
        check_decomposition(random_square(&seed), trial % 2 ? BIRKHOFF_WIDEST : BIRKHOFF_HALVING);
}

RUN_TESTS(cmocka_unit_test(each_birkhoff_matching_is_as_wide_as_its_rule_asks))
