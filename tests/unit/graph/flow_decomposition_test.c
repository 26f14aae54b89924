#include "support/test.h"

#include <sys/param.h>

#include "graph/flow_decomposition.h"

enum { RESOURCES = 13, KINDS = 20 };

/* Odd resources are for leaving, and even ones for arriving. */
struct nests {
    uint32_t within[RESOURCES];
    uint32_t capacities[RESOURCES];
    uint32_t ends[KINDS][2];
    uint32_t counts[KINDS];
};

static uint32_t rounds_needed(const struct nests *nests, const uint32_t *counts)
{
    uint32_t loads[RESOURCES] = {0};
    uint32_t needed = 0;
    for (uint32_t i = 0; i < 2 * KINDS; i++) {
        for (uint32_t at = nests->ends[i / 2][i % 2]; at != FLOW_ROOT; at = nests->within[at]) {
            loads[at] += counts[i / 2];
            needed = MAX(needed, howmany(loads[at], nests->capacities[at]));
        }
    }
    return needed;
}

static struct flow_decomposition *random_nests(struct nests *nests, uint64_t *seed)
{
    struct flow_decomposition *rounds = flow_decomposition_create();
    for (uint32_t i = 1; i < RESOURCES; i++) {
        uint32_t back = 2 + 2 * test_random(seed, 3);
        nests->within[i] = back < i ? i - back : FLOW_ROOT;
        nests->capacities[i] = 1 + test_random(seed, 4);
        flow_decomposition_add_resource(rounds, i % 2 ? FLOW_LEAVING : FLOW_ARRIVING,
                                        nests->within[i], nests->capacities[i]);
    }
    for (uint32_t i = 0; i < KINDS; i++) {
        nests->ends[i][0] = 1 + 2 * test_random(seed, RESOURCES / 2);
        nests->ends[i][1] = 2 + 2 * test_random(seed, RESOURCES / 2);
        nests->counts[i] = test_random(seed, 12);
        flow_decomposition_add_items(rounds, nests->ends[i][0], nests->ends[i][1],
                                     nests->counts[i]);
    }
    return rounds;
}

TEST(nested_resources_are_dealt_in_the_fewest_rounds)
{
    for (uint64_t trial = 0, seed = 1; trial < 500; trial++) {
        struct nests nests;
        struct flow_decomposition *rounds = random_nests(&nests, &seed);
        uint32_t count = flow_decomposition_start(rounds, 0);
        assert_int_equal(count, rounds_needed(&nests, nests.counts));
        uint32_t dealt[KINDS] = {0};
        while (count--) {
            uint32_t now[KINDS] = {0};
            const struct flow_decomposition_share *shares = NULL;
            for (uint32_t i = flow_decomposition_next(rounds, &shares); i-- > 0;) {
                now[shares[i].kind] += shares[i].count;
                dealt[shares[i].kind] += shares[i].count;
            }
            assert_int_equal(rounds_needed(&nests, now), 1);
        }
        assert_memory_equal(dealt, nests.counts, sizeof dealt);
        flow_decomposition_destroy(rounds);
    }
}

RUN_TESTS(cmocka_unit_test(nested_resources_are_dealt_in_the_fewest_rounds))
