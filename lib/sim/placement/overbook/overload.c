#include "sim/placement/overbook/overload.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

/* Without --epoch, a task's life is cut into DRAWS_USUAL epochs, which suits any time scale at the
 * same cost. DRAWS_MAX keeps an epoch that is far too short from stalling the run. */
enum { DRAWS_USUAL = 16, DRAWS_MAX = 10000 };

struct gauge {
    uint32_t tenants;
    double uses[USAGE_RESOURCES];
    int64_t changed;
    int64_t occupied; /* for how long, as is the next */
    int64_t oversubscribed;
};

struct overload {
    struct sim *sim;
    uint64_t salt;
    struct gauge *gauges; /* by node */
};

struct overload *overload_create(struct sim *sim)
{
    struct overload *overload = mem_new(struct overload);
    *overload =
        (struct overload){sim, random_next(&sim->random), mem_array(struct gauge, sim->nodes_max)};
    return overload;
}

void overload_destroy(struct overload *overload)
{
    if (overload)
        free(overload->gauges);
    free(overload);
}

void overload_reset(struct overload *overload)
{
    memset(overload->gauges, 0, overload->sim->nodes_max * sizeof *overload->gauges);
}

static bool is_oversubscribed(const struct gauge *gauge, const struct site_node *node)
{
    for (enum usage_resource r = 0; r < USAGE_RESOURCES; r++)
        if (!usage_is_within(gauge->uses[r], usage_capacity(node, r)))
            return true;
    return false;
}

/* Counts the time since the node's last change, and makes the next. `arrivals` is 1, 0 or -1. */
static void change(struct overload_tenant *tenant, const double *uses, int arrivals)
{
    struct sim *sim = tenant->overload->sim;
    uint32_t node = tenant->task->node;
    struct gauge *gauge = &tenant->overload->gauges[node];
    if (gauge->tenants)
        gauge->occupied += sim->now - gauge->changed;
    if (is_oversubscribed(gauge, site_node(sim->site, node)))
        gauge->oversubscribed += sim->now - gauge->changed;
    gauge->changed = sim->now;
    gauge->tenants += (uint32_t)arrivals;
    for (enum usage_resource r = 0; r < USAGE_RESOURCES; r++) {
        gauge->uses[r] = gauge->tenants ? gauge->uses[r] + (uses[r] - tenant->uses[r]) : 0;
        tenant->uses[r] = uses[r];
    }
    if (gauge->uses[USAGE_CPUS] != sim->node_states[node].usage)
        sim_set_usage(sim, node, gauge->uses[USAGE_CPUS]);
}

static int64_t epoch_of(const struct sim *sim, const struct task *task)
{
    int64_t draws = sim->scenario->epoch ? DRAWS_MAX : DRAWS_USUAL;
    return MAX(sim->scenario->epoch, (task_end(task) - task->taken + draws - 1) / draws);
}

/* No call is left due at the task's end, when its tenant goes. */
static void draw(struct sim *sim, void *item, uint32_t arrivals)
{
    struct overload_tenant *tenant = item;
    double uses[USAGE_RESOURCES];
    bool varies = false;
    for (enum usage_resource r = 0; r < USAGE_RESOURCES; r++) {
        const struct usage_need *need = &tenant->profile.of[r];
        uses[r] = sim->is_snapshot ? usage_mean(need) : usage_draw(need, &tenant->random);
        varies |= usage_least(need) < usage_most(need);
    }
    change(tenant, uses, (int)arrivals);
    if (!varies || sim->is_snapshot)
        return;
    int64_t epoch = epoch_of(sim, tenant->task);
    if (epoch < MIN(task_end(tenant->task), TRACE_TIME_MAX) - sim->now)
        sim_after(sim, epoch, draw, tenant, 0);
}

/* Each task has a stream of its own, so that it uses the same wherever and whenever it runs. */
void overload_enter(struct overload *overload, struct overload_tenant *tenant)
{
    tenant->overload = overload;
    tenant->random.state = random_mix(overload->salt + tenant->task->number);
    memset(tenant->uses, 0, sizeof tenant->uses);
    draw(overload->sim, tenant, 1);
}

void overload_leave(struct overload_tenant *tenant)
{
    change(tenant, (double[USAGE_RESOURCES]){0}, -1);
}

double overload_share(const struct overload *overload)
{
    double occupied = 0, oversubscribed = 0;
    for (uint32_t node = 0; node < overload->sim->nodes; node++) {
        occupied += (double)overload->gauges[node].occupied;
        oversubscribed += (double)overload->gauges[node].oversubscribed;
    }
    return oversubscribed / MAX(occupied, 1);
}

double overload_worst_share(const struct overload *overload)
{
    double worst = 0;
    for (uint32_t node = 0; node < overload->sim->nodes; node++) {
        const struct gauge *gauge = &overload->gauges[node];
        worst = MAX(worst, (double)gauge->oversubscribed / (double)MAX(gauge->occupied, 1));
    }
    return worst;
}
