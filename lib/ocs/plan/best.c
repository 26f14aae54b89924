/* Our own planner: greedy drafts, of which the shortest is squeezed. Then the other planners get
 * their chance to do better. Each is stopped once it cannot, which is usually soon. */
#include <sys/param.h>

#include "base/mem.h"
#include "ocs/plan/bound.h"
#include "ocs/plan/planners.h"
#include "ocs/plan/squeeze.h"
#include "ocs/plan/urgent.h"

enum {
    /* No temper suits every demand. All are tried where that is neither needless nor slow. */
    VARIED_ENTRIES_MIN = 40,
    VARIED_ENTRIES_MAX = 1400,

    /* With more, eclipse can take many seconds to lose to a schedule that is all but perfect. */
    CLOSE_RACE_ENTRIES_MAX = 4096,
};

static const struct urgent_temper tempers[] = {
    {.patience = 1.5, .bonus = 0.8},
    {.patience = 1.0, .bonus = 0.5},
    {.patience = 2.0, .bonus = 1.0},
    {.patience = 1.2, .bonus = 1.0},
};

static const struct urgent_temper multicast_tempers[] = {
    {.patience = 4, .bonus = 0.5, .may_share = true},
    {.patience = 20, .bonus = 0.8, .may_share = true},
    {.patience = 1, .bonus = 0.3, .may_share = true},
};

static int64_t total_of(const struct draft *draft)
{
    return draft && draft->state == DRAFT_DONE ? draft->total : NEVER;
}

static struct draft *challenge(struct draft *holder, const struct problem *problem, planner *plan)
{
    struct draft *rival = draft_create(problem, total_of(holder));
    plan(rival);
    return draft_keep_better(holder, rival);
}

static struct draft *first_draft(const struct problem *problem, int64_t bound)
{
    struct draft *best = NULL;
    if (!problem->optics.night) /* bvn wastes nothing but nights */
        best = challenge(best, problem, plan_bvn);
    bool is_varied = problem->count >= VARIED_ENTRIES_MIN && problem->count <= VARIED_ENTRIES_MAX;
    size_t count = is_varied ? ARRAY_LENGTH(tempers) : 1;
    for (size_t i = 0; i < count && !squeeze_is_near(total_of(best), bound); i++) {
        struct draft *draft = draft_create(problem, total_of(best));
        urgent_plan(draft, &tempers[i]);
        best = draft_keep_better(best, draft);
    }
    return best;
}

static struct draft *polish(struct draft *draft, int64_t bound)
{
    return draft->state == DRAFT_DONE ? squeeze(draft, bound) : draft;
}

static bool is_settled(const struct draft *best, int64_t bound)
{
    return total_of(best) == bound || (best->problem->count > CLOSE_RACE_ENTRIES_MAX &&
                                       squeeze_is_near(total_of(best), bound));
}

static struct draft *plan_unicast(const struct problem *problem, int64_t bound)
{
    planner *const rivals[] = {plan_bvn, plan_solstice, plan_scst, plan_eclipse};
    struct draft *best = polish(first_draft(problem, bound), bound);
    int64_t own = total_of(best);
    for (size_t i = 0; i < ARRAY_LENGTH(rivals) && !is_settled(best, bound); i++)
        best = challenge(best, problem, rivals[i]);
    return total_of(best) < own ? polish(best, bound) : best;
}

static struct draft *plan_multicast(const struct problem *problem)
{
    struct draft *best = NULL;
    size_t count = problem->count <= VARIED_ENTRIES_MAX ? ARRAY_LENGTH(multicast_tempers) : 1;
    for (size_t i = 0; i < count; i++) {
        struct draft *draft = draft_create(problem, NEVER);
        urgent_plan(draft, &multicast_tempers[i]);
        best = draft_keep_better(best, draft);
    }
    return best;
}

struct draft *plan_best(const struct problem *problem)
{
    int64_t unicast_bound = bound_of_problem(problem, false);
    if (!problem->optics.multicast)
        return plan_unicast(problem, unicast_bound);
    struct draft *shared = plan_multicast(problem);
    if (total_of(shared) < unicast_bound)
        return shared;
    return draft_keep_better(plan_unicast(problem, unicast_bound), shared);
}
