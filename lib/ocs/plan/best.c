#include "base/mem.h"
#include "ocs/plan/planners.h"

struct draft *plan_best(const struct problem *problem, int64_t bound)
{
    planner *const planners[] = {plan_eclipse, plan_bvn, plan_solstice};
    struct draft *best = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(planners); i++) {
        bool has_one = best && best->state == DRAFT_DONE;
        if (has_one && best->total == bound)
            break;
        struct draft *draft = draft_create(problem, has_one ? best->total : NEVER);
        planners[i](draft);
        bool is_better = !has_one || draft->state == DRAFT_DONE;
        draft_destroy(is_better ? best : draft);
        best = is_better ? draft : best;
    }
    return best;
}
