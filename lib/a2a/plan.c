#include "a2a/plan.h"

#include "base/mem.h"

void plan_destroy(struct plan *plan)
{
    if (!plan)
        return;
    free(plan->method);
    tables_destroy(plan->tables);
    traffic_free(&plan->traffic);
    free(plan->proof.weights);
    free(plan->phase_ends);
    free(plan->flows);
    free(plan->route_ends);
    free(plan->links);
    free(plan);
}

void plan_end_phase(struct plan *plan)
{
    *mem_append(plan->phase_ends, plan->phase_count) = plan->flow_count;
}
