#include "support/test.h"

#include <math.h>
#include <sys/param.h>

#include "a2a/bound/bound.h"
#include "a2a/bound/column_generation.h"
#include "a2a/check/check.h"
#include "a2a/planners/planner.h"
#include "a2a/planners/route_ilp.h"
#include "base/clock.h"
#include "fabric/fat_tree.h"
#include "fabric/ranks.h"
#include "support/fabrics.h"

/* NULL if the fabric is split, or needs detours that are not allowed. */
static struct network *network_of(struct fabric *fabric, bool detours)
{
    struct error error;
    struct network *network = NULL;
    if (ranks_require_connected(fabric, &(struct ranks_options){0}, &error))
        network = network_create(fabric, detours, &error);
    if (!network)
        assert_int_equal(error.status, STATUS_NO);
    return network;
}

struct outcome {
    uint32_t phases;
    uint32_t bound;
    enum proof_kind kind;
};

static struct outcome plan_and_check(const struct network *network, enum planner_method method,
                                     uint64_t seed)
{
    struct error error;
    struct planner_context context = fabrics_context(seed);
    if (method == METHOD_FAS) { /* its ILP may take minutes, and it must be valid either way */
        context.time_limit_ns = 20 * MILLISECOND;
        context.warn = fabrics_ignore_warning;
    }
    struct plan *plan = planner_run(
        network, &(struct planner_options){method, .lmc = FABRIC_NO_LMC}, context, &error);
    if (!plan || !check_plan(plan, network->fabric, &error))
        fail_msg("seed %ju, %s: %s", (uintmax_t)seed, planner_method_names[method], error.text);
    struct outcome outcome = {0};
    if (plan)
        outcome = (struct outcome){plan->phase_count, plan->proof.phases, plan->proof.kind};
    plan_destroy(plan);
    return outcome;
}

/* The whole LP of a two-level fabric, written down plainly: a column for each route. */
static void add_routes(struct lp *lp, const struct network *network, uint32_t from, uint32_t to)
{
    const struct fabric *fabric = network->fabric;
    uint32_t pair = lp_add_row(lp, network_demand(network, from, to), INFINITY);
    FOR_EACH_STEP (first, &network->cables, network->sites[from].switch_index) {
        if (first->to == network->sites[to].switch_index) {
            lp_put(lp, pair, 1);
            lp_put(lp, first->arc, 1);
            lp_add_column(lp, LP_REAL, 0, INFINITY);
        }
        FOR_EACH_STEP (second, &network->cables, first->to) {
            if (second->to != network->sites[to].switch_index ||
                fabric->switches[first->to].level != 2)
                continue;
            lp_put(lp, pair, 1);
            lp_put(lp, first->arc, 1);
            lp_put(lp, second->arc, 1);
            lp_add_column(lp, LP_REAL, 0, INFINITY);
        }
    }
}

static uint32_t plain_bound(const struct network *network)
{
    struct lp *lp = lp_create();
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        lp_put(lp, lp_add_row(lp, -INFINITY, 0), -1);
    lp_add_column(lp, LP_REAL, 1, INFINITY);
    for (uint32_t from = 0; from < network->site_count; from++)
        for (uint32_t to = 0; to < network->site_count; to++)
            if (from != to)
                add_routes(lp, network, from, to);
    assert_int_equal(lp_solve(lp, NEVER), LP_SOLVED);
    uint32_t phases = (uint32_t)ceil(lp_objective(lp) - 1e-6);
    lp_destroy(lp);
    return MAX(phases, network->fabric->rank_count);
}

TEST(two_level_plans_equal_the_plain_lp)
{
    uint32_t planned = 0;
    for (uint64_t trial = 0; trial < 1000; trial++) {
        uint64_t seed = trial;
        struct fabric *fabric = fabrics_two_levels(&seed);
        struct network *network = network_of(fabric, false);
        if (network) {
            struct outcome outcome = plan_and_check(network, METHOD_OPTIMAL, trial);
            assert_int_equal(outcome.bound, plain_bound(network));
            assert_int_equal(outcome.phases, outcome.bound);
            planned++;
        }
        network_destroy(network);
        fabric_destroy(fabric);
    }
    assert_true(planned > 600);
}

/* The descent leaves GLPK little to do, so here it gets first tries as they are. */
TEST(the_lp_and_the_ilp_alone_reach_the_bound)
{
    uint32_t raised = 0;
    uint32_t searched = 0;
    for (uint64_t trial = 0; trial < 300; trial++) {
        uint64_t seed = trial;
        struct fabric *fabric = fabrics_two_levels(&seed);
        struct network *network = network_of(fabric, false);
        if (network) {
            struct planner_context context = fabrics_context(trial);
            struct routes *routes = routes_create(network, trial);
            struct proof proof = {fabric->rank_count, PROOF_HOSTS, NULL};
            struct split *split = split_create(routes, proof.phases, &context.random);
            assert_true(column_generation_solve(split, &proof, &context));
            assert_int_equal(proof.phases, plain_bound(network));
            raised += proof.phases > fabric->rank_count;
            split_destroy(split);
            split = split_create(routes, proof.phases, &context.random);
            searched += split_highest_load(split) > proof.phases;
            if (split_highest_load(split) > proof.phases)
                assert_int_equal(route_ilp_solve(split, &context), LP_SOLVED);
            assert_true(split_highest_load(split) <= proof.phases);
            split->phases--;
            if (proof.kind == PROOF_DUAL)
                assert_int_equal(route_ilp_solve(split, &context), LP_INFEASIBLE);
            free(proof.weights);
            split_destroy(split);
            routes_destroy(routes);
        }
        network_destroy(network);
        fabric_destroy(fabric);
    }
    assert_true(raised > 50 && searched > 10);
}

TEST(every_method_is_valid_on_any_fabric_and_none_beats_the_bound)
{
    uint32_t detoured = 0;
    for (uint64_t trial = 0; trial < 400; trial++) {
        uint64_t seed = trial;
        struct fabric *fabric = trial % 2 ? fabrics_any(&seed) : fabrics_two_levels(&seed);
        struct network *network = network_of(fabric, true);
        detoured += network && network->detours;
        enum planner_method other = METHOD_FAS + trial / 2 % 4;
        if (network)
            assert_true(plan_and_check(network, METHOD_OPTIMAL, trial).bound <=
                        plan_and_check(network, other, trial).phases);
        network_destroy(network);
        fabric_destroy(fabric);
    }
    assert_true(detoured > 40);
}

/* The failures are below the mids, above them, or anywhere, in turn. */
static void plan_three_levels(uint32_t width, uint32_t trials)
{
    for (uint64_t trial = 0; trial < trials; trial++) {
        uint64_t seed = trial + 100;
        struct fabric *fabric = fat_tree_create((struct fat_tree_shape){3, width, 2 * width});
        uint32_t half = fabric->link_count / 2;
        uint32_t count = trial < 3 ? 20 : 1 + test_random(&seed, 20);
        fabrics_fail(fabric, trial % 3 == 1 ? half : 0, trial % 3 == 0 ? half : 2 * half, count,
                     &seed);
        struct network *network = network_of(fabric, true);
        assert_non_null(network);
        struct outcome outcome = plan_and_check(network, METHOD_OPTIMAL, trial);
        if (100 * outcome.phases > 103 * outcome.bound)
            fail_msg("seed %ju: %u phases, and a bound of %u", (uintmax_t)trial, outcome.phases,
                     outcome.bound);
        network_destroy(network);
        fabric_destroy(fabric);
    }
}

TEST(three_levels_with_up_to_20_failures_are_within_3_percent)
{
    plan_three_levels(4, 60);
    plan_three_levels(8, 6);
}

RUN_TESTS(cmocka_unit_test(two_level_plans_equal_the_plain_lp),
          cmocka_unit_test(the_lp_and_the_ilp_alone_reach_the_bound),
          cmocka_unit_test(every_method_is_valid_on_any_fabric_and_none_beats_the_bound),
          cmocka_unit_test(three_levels_with_up_to_20_failures_are_within_3_percent))
