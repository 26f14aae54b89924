#include "sim/placement/overbook/overload.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

/* Without --epoch, a task's run is cut into DRAWS_USUAL epochs, which suits any time scale at
 * the same cost. DRAWS_MAX keeps an epoch that is far too short from stalling the run. */
enum { DRAWS_USUAL = 16, DRAWS_MAX = 10000 };

struct gauge {
    uint32_t packed_tasks;
    struct resources uses;
    int64_t changed;
    int64_t occupied; /* for how long, as is the next */
    int64_t oversubscribed;
};

struct overload {
    struct sim *sim;
    int64_t epoch;
    uint64_t salt;
    struct gauge *gauges; /* by node */
};

struct overload *overload_create(struct sim *sim, int64_t epoch)
{
    struct overload *overload = mem_new(struct overload);
    *overload = (struct overload){sim, epoch, random_next(&sim->random),
                                  mem_array(struct gauge, sim->nodes_max)};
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

static bool is_oversubscribed(const struct gauge *gauge, const struct cluster_node *node)
{
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        if (!usage_is_within(gauge->uses.of[r], usage_capacity(node, r)))
            return true;
    return false;
}

/* Counts the time since the node's last change, and makes the next. `arrivals` is 1, 0 or -1. */
static void change(struct overload_task *packed, struct resources uses, int arrivals)
{
    struct sim *sim = packed->overload->sim;
    uint32_t node = packed->task->node;
    struct gauge *gauge = &packed->overload->gauges[node];
    if (gauge->packed_tasks)
        gauge->occupied += sim->now - gauge->changed;
    if (is_oversubscribed(gauge, cluster_node(sim->cluster, node)))
        gauge->oversubscribed += sim->now - gauge->changed;
    gauge->changed = sim->now;
    gauge->packed_tasks += (uint32_t)arrivals;
    gauge->uses = gauge->packed_tasks
                      ? resources_add(gauge->uses, 1, resources_add(uses, -1, packed->uses))
                      : (struct resources){0};
    packed->uses = uses;
    if (gauge->uses.cpus != sim->node_states[node].used.cpus)
        sim_set_usage(sim, node, gauge->uses.cpus);
}

static int64_t epoch_of(const struct overload *overload, const struct task *task)
{
    int64_t draws = overload->epoch ? DRAWS_MAX : DRAWS_USUAL;
    return MAX(overload->epoch, (task_end(task) - task->taken + draws - 1) / draws);
}

/* No call is left due at the task's end, when its struct overload_task is freed. */
static void draw(struct sim *sim, void *item, uint32_t arrivals)
{
    struct overload_task *packed = item;
    struct resources uses;
    bool varies = false;
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        const struct usage_need *need = &packed->profile.of[r];
        uses.of[r] = sim->is_snapshot ? usage_mean(need) : usage_draw(need, &packed->random);
        varies |= usage_least(need) < usage_most(need);
    }
    change(packed, uses, (int)arrivals);
    if (!varies || sim->is_snapshot)
        return;
    int64_t epoch = epoch_of(packed->overload, packed->task);
    if (epoch < MIN(task_end(packed->task), TRACE_TIME_MAX) - sim->now)
        sim_after(sim, epoch, draw, packed, 0);
}

/* Each task has a stream of its own, so that it uses the same wherever and whenever it runs. */
void overload_enter(struct overload *overload, struct overload_task *packed)
{
    packed->overload = overload;
    packed->random.state = random_mix(overload->salt + packed->task->number);
    packed->uses = (struct resources){0};
    draw(overload->sim, packed, 1);
}

void overload_leave(struct overload_task *packed)
{
    change(packed, (struct resources){0}, -1);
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
