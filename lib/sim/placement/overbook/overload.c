#include "sim/placement/overbook/overload.h"

#include <sys/param.h>

/* Without --epoch, a task's run is cut into DRAWS_DEFAULT epochs, which suits any time scale at the
 * same cost. DRAWS_MAX keeps an epoch that is far too short from stalling the run. */
enum { DRAWS_DEFAULT = 16, DRAWS_MAX = 10000 };

static bool is_oversubscribed(const struct overload_node *state, const struct cluster_node *node)
{
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        if (!usage_is_within(state->uses.of[r], usage_capacity(node, r)))
            return true;
    return false;
}

/* Accounts for the time since the node last changed, and then sets the task's use. `arrivals` is 1
 * if the task starts, -1 if it ends, and otherwise 0. */
static void change(struct overload_task *packed, struct resources uses, int arrivals)
{
    struct sim *sim = packed->overload->sim;
    uint32_t node = packed->task->node;
    struct overload_node *state = &packed->overload->nodes[node];
    if (state->packed_tasks)
        state->occupied += sim->now - state->changed;
    if (is_oversubscribed(state, cluster_node(sim->cluster, node)))
        state->oversubscribed += sim->now - state->changed;
    state->changed = sim->now;
    state->packed_tasks += (uint32_t)arrivals;
    state->uses = state->packed_tasks
                      ? resources_add(state->uses, 1, resources_add(uses, -1, packed->uses))
                      : (struct resources){0};
    packed->uses = uses;
    if (state->uses.cpus != sim->node_states[node].used.cpus)
        sim_set_usage(sim, node, state->uses.cpus);
}

static int64_t epoch_of(const struct overload *overload, const struct task *task)
{
    int64_t draws = overload->epoch ? DRAWS_MAX : DRAWS_DEFAULT;
    return MAX(overload->epoch, (task_end(task) - task->taken + draws - 1) / draws);
}

/* No timer may be due at or after the task's end, since its struct overload_task is then freed. */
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

/* Each task has its own random numbers, so that it uses the same wherever and whenever it runs. */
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

double overload_share(const struct overload *overload, double *worst)
{
    double occupied = 0, oversubscribed = 0;
    *worst = 0;
    for (uint32_t node = 0; node < overload->sim->nodes; node++) {
        const struct overload_node *state = &overload->nodes[node];
        occupied += (double)state->occupied;
        oversubscribed += (double)state->oversubscribed;
        *worst = MAX(*worst, (double)state->oversubscribed / (double)MAX(state->occupied, 1));
    }
    return oversubscribed / MAX(occupied, 1);
}
