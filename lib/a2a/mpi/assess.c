#include "a2a/mpi/assess.h"

#include <sys/param.h>

#include "a2a/check/check.h"
#include "a2a/lids.h"
#include "a2a/plan_file.h"
#include "base/mem.h"

/* MPI sends to a host's base LID, so on InfiniBand the routes must be those of the base LIDs. */
static bool check_routes(const struct plan *plan, const struct fabric *fabric, struct error *error)
{
    if (fabric->cables_assumed)
        return error_no(error, "its cables were assumed; plan from a dump of the fabric");
    if (!fabric->hosts[0].lid || (plan->tables && plan->tables->lmc == 0))
        return true;
    AUTO(lids_free) struct lids lids = {0};
    if (!lids_assign(&lids, plan, fabric, error))
        return false;
    return !lids.needed ||
           error_no(error, "its routes need several LIDs for a host, and MPI cannot choose among "
                           "them; plan with --lmc 0");
}

static bool assess_job(struct assessment *assessment, const struct plan *plan,
                       const struct fabric *fabric, const uint64_t *threshold, struct error *error)
{
    AUTO_FREE uint32_t *hosts = mem_array(uint32_t, assessment->ranks);
    for (uint32_t rank = 0; rank < assessment->ranks; rank++)
        hosts[rank] = assessment->places[rank].host;
    struct timing_job job = {hosts, assessment->ranks};
    AUTO(paths_free) struct paths paths = paths_create(fabric, plan, NULL);
    assessment->planned = timing_of_plan(&paths, job);
    if (assessment->planned.per_byte_s <= 0)
        return error_no(error, "it has no flow between the hosts of this communicator");
    assessment->pairwise = timing_of_pairwise(&paths, &plan->traffic, job);
    assessment->threshold = threshold ? MAX(*threshold, TIMING_BLOCK_MIN)
                                      : timing_threshold(assessment->planned, assessment->pairwise);
    if (assessment->threshold == TIMING_NEVER)
        return error_no(error, "pairwise exchange is about as fast on these hosts");
    assessment->has_matrix = plan->traffic.counts != NULL;
    assessment->host_count = fabric->rank_count;
    assessment->schedules = mem_array(struct schedule, fabric->rank_count);
    return schedule_make(&paths, job, assessment->schedules, &assessment->phases, error);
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
        identity_match(identities, assessment->ranks, fabric, assessment->places, error) &&
        check_routes(plan, fabric, error) && assess_job(assessment, plan, fabric, threshold, error);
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
