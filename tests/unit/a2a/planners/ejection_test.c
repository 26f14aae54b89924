/* The search by timetable, as the planner uses it: within an LMC, for any traffic, and from an
 * older plan. The checker and the score, which share no code with it, judge each result. */
#include "support/test.h"

#include "a2a/check/check.h"
#include "a2a/lids.h"
#include "a2a/planners/planner.h"
#include "a2a/tables/score.h"
#include "base/mem.h"
#include "fabric/fat_tree.h"
#include "fabric/ranks.h"
#include "support/fabrics.h"

static struct fabric *random_fabric(uint64_t *seed)
{
    uint32_t kind = test_random(seed, 4);
    struct fabric *fabric = kind == 0   ? fabrics_any(seed)
                            : kind == 1 ? fat_tree_create((struct fat_tree_shape){3, 3, 4})
                                        : fabrics_two_levels(seed);
    if (kind == 1)
        fabrics_fail(fabric, 0, fabric->link_count, test_random(seed, 6), seed);
    for (uint32_t i = test_random(seed, 3) ? fabric->link_count : 0; i < fabric->link_count; i++)
        fabric->links[i].lanes = (uint8_t)test_random(seed, 4);
    return fabric;
}

static struct traffic random_traffic(uint32_t ranks, uint64_t *seed)
{
    uint32_t *counts = test_random(seed, 3) ? NULL : mem_array(uint32_t, ranks * ranks);
    for (uint32_t i = 0; counts && i < ranks * ranks; i++)
        counts[i] = test_random(seed, 4) + !i;
    return (struct traffic){counts, false};
}

/* Returns NULL if the fabric is split. */
static struct plan *checked_plan(struct fabric *fabric, const struct traffic *traffic,
                                 struct planner_options options, uint64_t trial)
{
    struct error error;
    if (!ranks_require_connected(fabric, &(struct ranks_options){0}, &error))
        return NULL;
    struct network *network = network_create(fabric, true, &error);
    network_set_traffic(network, traffic_copy(traffic, fabric->rank_count));
    struct plan *plan = planner_run(network, &options, fabrics_context(trial), &error);
    network_destroy(network);
    AUTO(lids_free) struct lids lids = {0};
    if (!plan || !check_plan(plan, fabric, &error) || !lids_assign(&lids, plan, fabric, &error)) {
        fail_msg("seed %ju, LMC %u: %s", (uintmax_t)trial, options.lmc, error.text);
        return plan;
    }
    assert_true(lids.needed <= options.lmc);
    struct score score = score_tables(lids.tables);
    if (score.unreachable_pairs || (score.credit_loop && !plan->detours))
        fail_msg("seed %ju, LMC %u: the tables do harm", (uintmax_t)trial, options.lmc);
    return plan;
}

static const uint32_t lmcs[] = {0, 1, 2, FABRIC_NO_LMC};

/* `make simulate` sets ALL_SCENARIOS. */
static uint32_t trial_count(void)
{
    return getenv("ALL_SCENARIOS") ? 400 : 120;
}

TEST(plans_are_valid_and_their_tables_safe_on_any_fabric)
{
    uint32_t planned = 0, near_bound = 0;
    for (uint64_t trial = 0; trial < trial_count(); trial++) {
        uint64_t seed = trial;
        struct fabric *fabric = random_fabric(&seed);
        AUTO(traffic_free) struct traffic traffic = random_traffic(fabric->rank_count, &seed);
        struct planner_options options = {.lmc = lmcs[trial % 4]};
        if (!traffic.counts && trial % 5 == 0 && options.lmc == 0)
            options.method = METHOD_FAS + test_random(&seed, 4);
        struct plan *plan = checked_plan(fabric, &traffic, options, trial);
        planned += plan && options.method == METHOD_OPTIMAL;
        near_bound += plan && options.method == METHOD_OPTIMAL &&
                      10 * plan->phase_count <= 11 * plan->proof.phases;
        plan_destroy(plan);
        fabric_destroy(fabric);
    }
    assert_true(planned > trial_count() * 5 / 8);
    assert_in_range(near_bound, planned * 9 / 10, planned);
}

TEST(so_are_plans_that_start_from_an_older_one)
{
    uint32_t replanned = 0;
    for (uint64_t trial = 0; trial < trial_count() / 2; trial++) {
        uint64_t seed = trial;
        struct fabric *before = random_fabric(&seed), *after = fabric_copy(before);
        AUTO(traffic_free) struct traffic traffic = random_traffic(before->rank_count, &seed);
        uint32_t link = before->link_count ? test_random(&seed, before->link_count) : 0;
        if (before->link_count)
            (trial % 3 ? after : before)->links[link].up = false;
        struct planner_options options = {.lmc = lmcs[test_random(&seed, 4)]};
        struct plan *old = checked_plan(before, &traffic, options, trial);
        options = (struct planner_options){
            .lmc = trial % 2 ? options.lmc : lmcs[trial / 2 % 4], .old = old, .old_fabric = before};
        struct plan *plan = old ? checked_plan(after, &traffic, options, trial) : NULL;
        replanned += plan != NULL;
        plan_destroy(plan);
        plan_destroy(old);
        fabric_destroy(before);
        fabric_destroy(after);
    }
    assert_true(replanned > trial_count() / 4);
}

RUN_TESTS(cmocka_unit_test(plans_are_valid_and_their_tables_safe_on_any_fabric),
          cmocka_unit_test(so_are_plans_that_start_from_an_older_one))
