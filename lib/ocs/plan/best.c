#include "ocs/plan/best.h"

#include "base/mem.h"
#include "ocs/plan/baselines.h"
#include "ocs/plan/greedy.h"
#include "ocs/plan/local_search.h"

enum {
    /* No tuning suits every demand. All are tried between these sizes: fewer entries do not need
     * it, and more would take too long. */
    VARIED_ENTRIES_MIN = 40,
    VARIED_ENTRIES_MAX = 1400,

    /* With more entries, eclipse can take many seconds to lose to a nearly perfect schedule. */
    EXHAUSTIVE_ENTRIES_MAX = 4096,
};

static const struct greedy_tuning tunings[] = {
    {.slack_scale = 1.5, .bonus = 0.8},
    {.slack_scale = 1.0, .bonus = 0.5},
    {.slack_scale = 2.0, .bonus = 1.0},
    {.slack_scale = 1.2, .bonus = 1.0},
};

static const struct greedy_tuning multicast_tunings[] = {
    {.slack_scale = 4, .bonus = 0.5, .multicast = true},
    {.slack_scale = 20, .bonus = 0.8, .multicast = true},
    {.slack_scale = 1, .bonus = 0.3, .multicast = true},
};

static int64_t total_of(const struct partial_schedule *partial)
{
    return partial && partial->state == PARTIAL_DONE ? partial->total : NEVER;
}

static struct partial_schedule *try_planner(struct partial_schedule *incumbent,
                                            const struct problem *problem, partial_planner *plan)
{
    struct partial_schedule *other = partial_schedule_create(problem, total_of(incumbent));
    plan(other);
    return partial_schedule_keep_better(incumbent, other);
}

static struct partial_schedule *first_schedule(const struct problem *problem, int64_t bound)
{
    struct partial_schedule *best = NULL;
    if (!problem->optics.night) /* without nights, bvn is optimal */
        best = try_planner(best, problem, bvn_plan);
    bool is_varied = problem->count >= VARIED_ENTRIES_MIN && problem->count <= VARIED_ENTRIES_MAX;
    size_t count = is_varied ? ARRAY_LENGTH(tunings) : 1;
    for (size_t i = 0; i < count && !local_search_is_near(total_of(best), bound); i++)
        best =
            partial_schedule_keep_better(best, greedy_plan(problem, &tunings[i], total_of(best)));
    return best;
}

static struct partial_schedule *improve(struct partial_schedule *partial, int64_t bound)
{
    return partial->state == PARTIAL_DONE ? local_search_run(partial, bound) : partial;
}

static bool is_good_enough(const struct partial_schedule *best, int64_t bound)
{
    return total_of(best) == bound || (best->problem->count > EXHAUSTIVE_ENTRIES_MAX &&
                                       local_search_is_near(total_of(best), bound));
}

static struct partial_schedule *plan_unicast(const struct problem *problem, int64_t bound)
{
    partial_planner *const others[] = {bvn_plan, solstice_plan, scst_plan, eclipse_plan};
    struct partial_schedule *best = improve(first_schedule(problem, bound), bound);
    int64_t own = total_of(best);
    for (size_t i = 0; i < ARRAY_LENGTH(others) && !is_good_enough(best, bound); i++)
        best = try_planner(best, problem, others[i]);
    return total_of(best) < own ? improve(best, bound) : best;
}

static struct partial_schedule *plan_multicast(const struct problem *problem)
{
    struct partial_schedule *best = NULL;
    size_t count = problem->count <= VARIED_ENTRIES_MAX ? ARRAY_LENGTH(multicast_tunings) : 1;
    for (size_t i = 0; i < count; i++)
        best =
            partial_schedule_keep_better(best, greedy_plan(problem, &multicast_tunings[i], NEVER));
    return best;
}

struct partial_schedule *best_plan(const struct problem *problem)
{
    int64_t unicast_bound = problem_lower_bound(problem, false);
    if (!problem->optics.multicast)
        return plan_unicast(problem, unicast_bound);
    struct partial_schedule *shared = plan_multicast(problem);
    if (total_of(shared) < unicast_bound)
        return shared;
    return partial_schedule_keep_better(plan_unicast(problem, unicast_bound), shared);
}
