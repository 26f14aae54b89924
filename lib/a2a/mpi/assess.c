#include "a2a/mpi/assess.h"

#include <sys/param.h>

#include "a2a/check/check.h"
#include "a2a/mpi/subplan.h"
#include "a2a/plan_file.h"
#include "base/mem.h"

/* Decides on the threshold, and makes the schedules. */
static bool adopt(struct assessment *assessment, const struct plan *plan,
                  const struct fabric *fabric, const bool *is_used, const uint64_t *threshold,
                  struct error *error)
{
    if (assessment->forecast.plan.per_byte_s <= 0)
        return error_no(error, "it has no flow between the hosts of this communicator");
    assessment->threshold =
        threshold ? MAX(*threshold, FORECAST_BLOCK_MIN) : forecast_threshold(assessment->forecast);
    if (assessment->threshold == FORECAST_NEVER)
        return error_no(error, "pairwise exchange is about as fast on these hosts");
    assessment->host_count = fabric->rank_count;
    assessment->schedules = mem_array(struct schedule_list, fabric->rank_count);
    return schedule_make(plan, fabric, is_used, assessment->schedules, &assessment->phases, error);
}

static bool assess_job(struct assessment *assessment, const struct plan *plan,
                       const struct tables *base, const uint64_t *threshold, struct error *error)
{
    const struct fabric *fabric = base->fabric;
    AUTO_FREE uint32_t *hosts = mem_array(uint32_t, assessment->ranks);
    AUTO_FREE bool *is_used = mem_array(bool, fabric->rank_count);
    for (uint32_t rank = 0; rank < assessment->ranks; rank++) {
        hosts[rank] = assessment->places[rank].host;
        is_used[hosts[rank]] = true;
    }
    struct timing_job job = {hosts, assessment->ranks};
    assessment->has_matrix = plan->traffic.counts != NULL;
    assessment->forecast = forecast_make(plan, base, job);
    struct plan *part = subplan_make(plan, base, is_used);
    struct timing timing = part ? timing_of_plan(part, fabric, job) : assessment->forecast.plan;
    if (timing.per_byte_s < assessment->forecast.plan.per_byte_s) {
        assessment->forecast.plan = timing;
        plan = part;
    }
    bool usable = adopt(assessment, plan, fabric, is_used, threshold, error);
    plan_destroy(part);
    return usable;
}

bool assess_plan(struct assessment *assessment, const char *path, const struct identity *identities,
                 const uint64_t *threshold, struct error *error)
{
    struct fabric *fabric = NULL;
    struct plan *plan = plan_file_read(path, &fabric, error);
    if (!plan)
        return false;
    bool usable =
        (check_plan(plan, fabric, error) || error_context(error, "the plan is invalid")) &&
        identity_match(identities, assessment->ranks, fabric, assessment->places, error);
    struct tables *base = usable ? forecast_base_tables(plan, fabric, error) : NULL;
    usable = base && forecast_suits_mpi(plan, base, error) &&
             assess_job(assessment, plan, base, threshold, error);
    tables_destroy(base);
    plan_destroy(plan);
    fabric_destroy(fabric);
    return usable || error_context(error, "%s", path);
}

void assess_free(struct assessment *assessment)
{
    for (uint32_t host = 0; host < assessment->host_count; host++)
        free(assessment->schedules[host].actions);
    free(assessment->schedules);
}
