#include "a2a/forecast.h"

#include <math.h>
#include <sys/param.h>

#include "a2a/tables/routing.h"
#include "base/mem.h"

/* The predicted speed-up for which the library follows a plan. */
#define SPEEDUP_MIN 1.1

struct tables *forecast_base_tables(const struct plan *plan, const struct fabric *fabric,
                                    struct error *error)
{
    if (!plan->tables)
        return routing_make(fabric, &(struct routing_request){.detours = plan->detours}, error);
    AUTO(paths_free) struct paths paths = paths_create(fabric, NULL, plan->tables);
    AUTO_FREE uint32_t *flows = traffic_flows(&plan->traffic, fabric);
    return paths_check(&paths, flows, error) ? tables_resize(plan->tables, 0) : NULL;
}

/* Without LIDs nothing is known of how the fabric is routed, and the plan's word is taken. */
bool forecast_suits_mpi(const struct plan *plan, const struct tables *base, struct error *error)
{
    const struct fabric *fabric = base->fabric;
    if (fabric->cables_assumed)
        return error_no(error, "its cables were assumed; plan from a dump of the fabric");
    return !fabric->hosts[0].lid || paths_are_of_tables(plan, base) ||
           error_no(error, "its routes need several LIDs for a host, and MPI cannot choose among "
                           "them; plan with --lmc 0");
}

struct forecast forecast_make(const struct plan *plan, const struct tables *base,
                              struct timing_job job)
{
    AUTO(paths_free) struct paths paths = paths_create(base->fabric, NULL, base);
    return (struct forecast){timing_of_plan(plan, base->fabric, job),
                             timing_of_pairwise(&paths, &plan->traffic, job)};
}

static uint64_t block_for_speedup(struct forecast forecast, double speedup)
{
    struct timing plan = forecast.plan, pairwise = forecast.pairwise;
    double gain_s = pairwise.per_byte_s - speedup * plan.per_byte_s;
    if (gain_s <= pairwise.per_byte_s * 1e-6) /* what rounding may leave of two equal sums */
        return FORECAST_NEVER;
    return (uint64_t)ceil(fmax(speedup * plan.fixed_s - pairwise.fixed_s, 0) / gain_s);
}

uint64_t forecast_break_even(struct forecast forecast)
{
    return block_for_speedup(forecast, 1);
}

uint64_t forecast_threshold(struct forecast forecast)
{
    return MAX(block_for_speedup(forecast, SPEEDUP_MIN), FORECAST_BLOCK_MIN);
}
