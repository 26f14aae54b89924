#include "a2a/planners/planner.h"

#include <string.h>
#include <sys/param.h>

#include "a2a/bound/entry_bound.h"
#include "a2a/lids.h"
#include "a2a/planners/fas.h"
#include "a2a/planners/hosts.h"
#include "a2a/planners/optimal.h"
#include "a2a/planners/pattern.h"
#include "a2a/planners/seeding.h"
#include "a2a/tables/routing.h"
#include "base/mem.h"
#include "base/strmap.h"

/* The limit on phases times hosts, or times cables if there are more of those. A plan of that size
 * is a file of over 3 GB. */
enum { CELLS_MAX = 1 << 29 };

/* The time to place a flow grows with the phases, of which a host needs one for each block. */
enum { HOST_BLOCKS_MAX = 65536 };

/* A plan for any LMC seldom gains from more LIDs than this LMC gives, and its tables would grow. */
enum { SPARING_LMC_MAX = 2 };

const char *const planner_method_names[METHOD_COUNT + 1] = {"optimal", "fas", "shift", "xor", "bo"};

struct job {
    const struct network *network;
    const struct planner_options *options;
    struct planner_context *context;
    struct error *error;
    struct bound bound;
    struct match match; /* from the old plan's fabric, if there is one */
};

static bool check_size(const struct job *job, uint32_t phases, const char *advice)
{
    const struct network *network = job->network;
    return (uint64_t)phases * MAX(network->fabric->rank_count, network->arc_count / 2) <=
               CELLS_MAX ||
           error_input(job->error,
                       "a plan would have at least %u phases for %u hosts, which is too large to "
                       "write; %s",
                       phases, network->fabric->rank_count, advice);
}

static struct plan *start_plan(const struct job *job)
{
    struct plan *plan = mem_new(struct plan);
    plan->method = mem_strdup(planner_method_names[job->options->method]);
    plan->detours = job->network->detours;
    plan->traffic = traffic_copy(&job->network->traffic, job->network->fabric->rank_count);
    plan->flows = mem_array(struct plan_flow, network_flow_count(job->network));
    return plan;
}

/* Gives the plan its own list of the routes that it uses, each once, the empty one first. */
static void copy_used_routes(struct plan *plan, const struct routes *routes)
{
    AUTO_FREE uint32_t *numbers = mem_array(uint32_t, routes->count);
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, routes->network->fabric->switch_count);
    for (uint32_t i = 0; i < plan->flow_count; i++)
        numbers[plan->flows[i].route] = 1;
    AUTO(strmap_free) struct strmap known = {0};
    uint32_t link_count = 0;
    strmap_add(&known, span_of(""), 0);
    *mem_append(plan->route_ends, plan->route_count) = 0;
    for (uint32_t route = 0; route < routes->count; route++) {
        uint32_t length = routes->items[route].length;
        if (!numbers[route])
            continue;
        for (uint32_t i = 0; i < length; i++)
            arcs[i] = network_first_lane(routes->network, routes_arcs(routes, route)[i]);
        numbers[route] = *strmap_add(
            &known, (struct span){(const char *)arcs, length * sizeof *arcs}, plan->route_count);
        if (numbers[route] < plan->route_count)
            continue;
        for (uint32_t i = 0; i < length; i++)
            *mem_append(plan->links, link_count) = arcs[i] / 2;
        *mem_append(plan->route_ends, plan->route_count) = link_count;
    }
    for (uint32_t i = 0; i < plan->flow_count; i++)
        plan->flows[i].route = numbers[plan->flows[i].route];
}

enum start { FROM_SCRATCH, FROM_OLD_PLAN };

/* Plans by a timetable of at first `phases`. Returns NULL if it would need more than `phases_max`,
 * or if less than half of the flows can stay as the old plan has them. */
static struct plan *search_from(const struct job *job, const struct choices *choices,
                                enum start start, uint32_t phases, uint32_t phases_max)
{
    const struct planner_options *options = job->options;
    bool is_pattern = options->method != METHOD_OPTIMAL;
    bool by_site = start == FROM_SCRATCH && !is_pattern && !job->network->flows;
    AUTO(ejection_free)
    struct ejection search = {timetable_create(choices->routes, by_site, is_pattern ? 0 : phases),
                              choices, .disturbs_little = start == FROM_OLD_PLAN};
    job->context->progress("assigning phases", 0, 0);
    if (is_pattern)
        seeding_by_pattern(&search, options->method);
    else if (start == FROM_SCRATCH)
        seeding_by_shift(&search);
    else
        seeding_by_plan(&search, options->old, options->old_fabric, &job->match);
    if ((start == FROM_OLD_PLAN && search.waiting_count > network_flow_count(job->network) / 2) ||
        !ejection_place(&search, phases_max, job->context))
        return NULL;
    struct plan *plan = start_plan(job);
    plan->detours |= choices->has_detours;
    timetable_fill(&search.table, plan);
    if (by_site)
        hosts_assign(plan, job->network, HOSTS_SENDERS, job->context);
    copy_used_routes(plan, choices->routes);
    return plan;
}

/* Chooses routes along with the phases, with no regard to the LIDs that they need. */
static struct plan *plan_on_any_routes(struct job *job)
{
    struct routes *routes = job->bound.routes;
    if (job->network->flows)
        return search_from(job, &(struct choices){.routes = routes}, FROM_SCRATCH,
                           job->bound.proof.phases, UINT32_MAX);
    struct plan *plan = start_plan(job);
    if (job->options->method == METHOD_OPTIMAL)
        optimal_fill(plan, &job->bound, job->context);
    else if (job->options->method == METHOD_FAS)
        fas_fill(plan, routes, job->context);
    else
        pattern_fill(plan, job->options->method, routes, job->context);
    copy_used_routes(plan, routes);
    return plan;
}

/* Returns tables for `lmc`: the given ones repaired, or else those of the old plan, or new ones. */
static struct tables *make_tables(const struct job *job, uint32_t lmc)
{
    const struct network *network = job->network;
    const struct planner_options *options = job->options;
    const struct tables *old = options->old && !options->tables ? options->old->tables : NULL;
    struct tables *carried =
        old ? tables_carry_over(old, &job->match, network->fabric, MIN(lmc, old->lmc)) : NULL;
    struct routing_request request = {.lmc = lmc,
                                      .start = carried ?: options->tables,
                                      .detours = network->detours,
                                      .for_plan = true,
                                      .flows = network->flows,
                                      .phases = job->bound.proof.phases};
    if (carried && options->old->proof.kind != PROOF_ROUTES)
        request.change = routing_change_of(&job->match, options->old_fabric, network->fabric);
    job->context->progress("making tables", 0, 0);
    struct tables *tables = routing_make(network->fabric, &request, job->error);
    tables_destroy(carried);
    return tables;
}

/* Gives a plan on any routes the tables that it needs, beside the base LIDs of `tables`. Returns
 * false if there are none within `lmc`. */
static bool attach_tables(struct plan *plan, const struct tables *tables, uint32_t lmc)
{
    AUTO(lids_free) struct lids lids = lids_assign_beside(plan, tables);
    struct error ignored;
    if (lids.needed <= lmc && lids_check_room(tables->fabric, lids.needed, &ignored))
        plan->tables =
            lids_make_tables(&lids, plan, tables, MAX(lids.needed, tables->lmc), &ignored);
    return plan->tables != NULL;
}

static bool is_clearly_fewer(uint64_t phases, uint64_t than)
{
    enum { GAIN_PERCENT = 2 };
    return phases * (100 + GAIN_PERCENT) <= than * 100;
}

/* Returns a plan on base LIDs with at most this many phases, or NULL. */
static struct plan *plan_on_base_lids(const struct job *job, const struct tables *tables,
                                      uint32_t phases_max)
{
    AUTO(choices_free) struct choices choices = {.routes = job->bound.routes};
    if (!tables || job->options->method != METHOD_OPTIMAL ||
        !choices_from_tables(&choices, tables, 1, job->error))
        return NULL;
    uint32_t phases = MAX(job->bound.proof.phases, choices_highest_load(&choices));
    struct plan *plan =
        phases <= phases_max ? search_from(job, &choices, FROM_SCRATCH, phases, phases_max) : NULL;
    if (plan)
        plan->tables = tables_resize(tables, tables->lmc);
    return plan;
}

/* A plan on any routes overwrites the trees of further LIDs, so existing trees are tried first. */
static struct plan *plan_on_all_lids(struct job *job, const struct tables *tables,
                                     const struct choices *choices, uint32_t phases)
{
    const struct planner_options *options = job->options;
    bool has_trees = (options->tables || options->old) && choices->by_tables &&
                     options->method == METHOD_OPTIMAL;
    struct plan *plan =
        has_trees ? search_from(job, choices, FROM_SCRATCH, phases, phases + phases / 100) : NULL;
    if (plan)
        return plan;
    plan = plan_on_any_routes(job);
    if (options->lmc == FABRIC_NO_LMC || attach_tables(plan, tables, options->lmc))
        return plan;
    plan_destroy(plan);
    return search_from(job, choices, FROM_SCRATCH, phases, UINT32_MAX);
}

/* With one LID for a host, `choices` are those of `tables`. With more, a plan on base LIDs is still
 * the best if it is as short, since MPI can follow it. A whole tree has one that meets the bound.
 * `tables` may be NULL for --lmc any. */
static struct plan *plan_afresh(struct job *job, const struct tables *tables,
                                const struct choices *choices, uint32_t phases)
{
    if (job->options->lmc == 0 || job->options->keep_tables)
        return search_from(job, choices, FROM_SCRATCH, phases, UINT32_MAX);
    struct plan *plan = plan_on_base_lids(job, tables, phases);
    if (plan)
        return plan;
    plan = plan_on_all_lids(job, tables, choices, phases);
    struct plan *plainer = is_clearly_fewer(phases, plan->phase_count)
                               ? plan_on_base_lids(job, tables, plan->phase_count)
                               : NULL;
    if (plainer)
        plan_destroy(plan);
    return plainer ?: plan;
}

/* An old plan is kept as far as it holds. But if the bound has fallen, the fabric has grown, or the
 * result is a tenth above the bound, a fresh plan is taken if it is clearly shorter. */
static struct plan *plan_or_replan(struct job *job, const struct tables *tables,
                                   const struct choices *choices, uint32_t phases)
{
    const struct plan *old = job->options->old;
    struct plan *kept =
        old ? search_from(job, choices, FROM_OLD_PLAN, MAX(phases, old->phase_count), UINT32_MAX)
            : NULL;
    if (kept && job->bound.proof.phases >= old->proof.phases &&
        kept->phase_count <= phases + phases / 10 &&
        routing_change_of(&job->match, job->options->old_fabric, job->network->fabric) !=
            ROUTING_GROWN)
        return kept;
    struct plan *fresh = plan_afresh(job, tables, choices, phases);
    bool keeps = kept && !is_clearly_fewer(fresh->phase_count, kept->phase_count);
    plan_destroy(keeps ? fresh : kept);
    return keeps ? kept : fresh;
}

static struct plan *plan_within_tables(struct job *job, const struct tables *tables)
{
    uint32_t lids = job->options->keep_tables ? 1 : 1U << tables->lmc;
    AUTO(choices_free) struct choices choices = {.routes = job->bound.routes};
    if (!choices_from_tables(&choices, tables, lids, job->error))
        return NULL;
    struct proof *proof = &job->bound.proof;
    uint32_t phases = MAX(proof->phases, lids == 1 ? choices_highest_load(&choices) : 0);
    if (!check_size(job, phases, "'a2a-plan score' names the busiest cable"))
        return NULL;
    if (job->options->keep_tables && phases > proof->phases)
        *proof = (struct proof){phases, PROOF_ROUTES, NULL};
    struct plan *plan = plan_or_replan(job, tables, &choices, phases);
    plan->tables = plan->tables ?: tables_resize(tables, tables->lmc);
    return plan;
}

/* Whether a plan at LMC 0 might meet the bound for any routes. */
static bool may_need_one_lid(const struct job *job)
{
    return !job->network->detours && job->options->method == METHOD_OPTIMAL &&
           entry_bound(job->network, &job->bound.proof) == job->bound.proof.phases;
}

/* Returns the plan with tables for the LMC that the fabric's LIDs show, or another such plan that
 * is as short. If there is none, the plan stays as it is. */
static struct plan *fit_to_lids(const struct job *job, struct plan *plan)
{
    const struct fabric *fabric = job->network->fabric;
    uint32_t lmc = fabric->hosts[0].lid ? MIN(lids_fabric_lmc(fabric), SPARING_LMC_MAX) : 0;
    struct tables *tables = lmc ? make_tables(job, lmc) : NULL;
    AUTO(choices_free) struct choices choices = {.routes = job->bound.routes};
    struct plan *other = NULL;
    if (tables && !attach_tables(plan, tables, lids_fabric_lmc(fabric)) &&
        choices_from_tables(&choices, tables, 1U << lmc, job->error))
        other = search_from(job, &choices, FROM_SCRATCH, plan->phase_count, plan->phase_count);
    if (!other) {
        tables_destroy(tables);
        return plan;
    }
    plan_destroy(plan);
    other->tables = tables;
    return other;
}

/* Such a plan has tables if there are some to repair, or if few LIDs turn out to be enough. */
static struct plan *plan_for_any_lmc(struct job *job)
{
    const struct planner_options *options = job->options;
    const struct tables *start = options->tables ?: options->old ? options->old->tables : NULL;
    struct tables *tables = NULL;
    if (start)
        tables = make_tables(job, start->lmc);
    else if (may_need_one_lid(job))
        tables = make_tables(job, 0);
    if (options->tables && !tables)
        return NULL;
    struct plan *plan = plan_or_replan(job, tables, &(struct choices){.routes = job->bound.routes},
                                       job->bound.proof.phases);
    if (tables && start && !plan->tables)
        attach_tables(plan, tables, FABRIC_LMC_MAX);
    tables_destroy(tables);
    return plan->tables || options->old || options->method != METHOD_OPTIMAL
               ? plan
               : fit_to_lids(job, plan);
}

static struct plan *plan_for_lmc(struct job *job)
{
    if (job->options->lmc == 0)
        entry_bound_improve(job->network, &job->bound.proof);
    struct tables *tables = make_tables(job, job->options->lmc);
    struct plan *plan = tables ? plan_within_tables(job, tables) : NULL;
    tables_destroy(tables);
    return plan;
}

struct plan *planner_run(const struct network *network, const struct planner_options *options,
                         struct planner_context context, struct error *error)
{
    uint32_t blocks = bound_by_hosts(network).phases;
    if (blocks > HOST_BLOCKS_MAX) {
        error_input(
            error,
            "a host sends or receives %u blocks, and the limit is 65,536; count in larger blocks",
            blocks);
        return NULL;
    }
    struct job job = {network, options, &context, .error = error};
    if (options->keep_tables)
        job.bound = (struct bound){routes_create(network, 0), .proof = bound_by_hosts(network)};
    else
        job.bound = bound_find(network, &context);
    if (options->old)
        job.match = match_fabrics(options->old_fabric, network->fabric);
    struct plan *plan = NULL;
    if (check_size(&job, job.bound.proof.phases,
                   "'a2a-plan bound' names the cables that are too few"))
        plan = options->keep_tables            ? plan_within_tables(&job, options->tables)
               : options->lmc == FABRIC_NO_LMC ? plan_for_any_lmc(&job)
                                               : plan_for_lmc(&job);
    if (plan) {
        plan->within_lmc = options->keep_tables || options->lmc != FABRIC_NO_LMC;
        plan->proof = job.bound.proof;
        plan->optimal = plan->phase_count == plan->proof.phases && !network->fabric->cables_assumed;
        job.bound.proof.weights = NULL;
    }
    bound_free(&job.bound);
    match_free(&job.match);
    return plan;
}
