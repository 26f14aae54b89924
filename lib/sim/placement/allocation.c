#include "sim/placement/allocation.h"

#include <math.h>
#include <sys/param.h>

struct allocation allocation_create(struct power_manager *manager)
{
    return (struct allocation){.manager = manager,
                               .nodes = sim_array(manager->sim, uint32_t, manager->sim->nodes_max),
                               .slots = sim_array(manager->sim, uint32_t, manager->sim->nodes_max)};
}

static void keep_first(struct allocation *allocation, uint32_t count)
{
    while (allocation->count > count) {
        uint32_t node = allocation->nodes[--allocation->count];
        allocation->missing += allocation->slots[node];
        allocation->slots[node] = 0;
    }
}

static void begin(struct allocation *allocation, const struct task *task)
{
    keep_first(allocation, 0);
    allocation->missing = task->cpus;
}

static void add(struct allocation *allocation, uint32_t node, uint32_t slots)
{
    allocation->nodes[allocation->count++] = node;
    allocation->slots[node] = slots;
    allocation->missing -= slots;
}

static void take_from(struct allocation *allocation, uint32_t node, struct resources need)
{
    const struct sim *sim = allocation->manager->sim;
    uint32_t room = resources_count(need, sim_room(sim, node), allocation->missing);
    if (room)
        add(allocation, node, room);
}

static void take_awake(struct allocation *allocation, const struct task *task)
{
    const struct power_manager *manager = allocation->manager;
    struct resources need = sim_slot_need(manager->sim, task);
    begin(allocation, task);
    for (uint32_t rank = 0;
         allocation->missing &&
         (rank = power_manager_next(manager, POWER_MANAGER_FREE_SLOT, rank)) < manager->sim->nodes;
         rank++)
        take_from(allocation, manager->order[rank], need);
}

bool allocation_find_awake(struct allocation *allocation, const struct task *task)
{
    const struct power_manager *manager = allocation->manager;
    if (manager->sim->free_slots - manager->asleep - manager->waking < task->cpus)
        return false;
    take_awake(allocation, task);
    return !allocation->missing;
}

bool allocation_find_any(struct allocation *allocation, const struct task *task)
{
    const struct power_manager *manager = allocation->manager;
    const struct sim *sim = manager->sim;
    if (sim->free_slots < task->cpus)
        return false;
    struct resources need = sim_slot_need(sim, task);
    take_awake(allocation, task);
    for (uint32_t rank = 0; allocation->missing && manager->waking && rank < sim->nodes; rank++)
        if (sim->node_states[manager->order[rank]].mode == NODE_WAKING)
            take_from(allocation, manager->order[rank], need);
    for (uint32_t rank = 0; allocation->missing && manager->asleep && rank < sim->nodes; rank++)
        if (power_manager_can_wake(manager, manager->order[rank]))
            take_from(allocation, manager->order[rank], need);
    return !allocation->missing;
}

/* Some slots of one node, and the power that it then draws above its sleep power. */
struct piece {
    uint32_t node;
    uint32_t slots;
    double watts;
};

/* Returns the node with the fewest watts per slot, of those not yet chosen that have room for at
 * least `least` of the missing slots. If there is none, the watts are infinite. */
static struct piece least_power_piece(const struct allocation *allocation, struct resources need,
                                      uint32_t least)
{
    const struct sim *sim = allocation->manager->sim;
    /* Identical nodes are chosen in order, so only the next one need be tried. */
    uint32_t first = sim->cluster->nodes ? 0 : allocation->count;
    uint32_t end = sim->cluster->nodes ? sim->nodes_max : MIN(first + 1, sim->nodes_max);
    struct piece best = {.slots = 1, .watts = INFINITY};
    for (uint32_t node = first; node < end; node++) {
        const struct cluster_node *spec = cluster_node(sim->cluster, node);
        uint32_t room = resources_count(need, cluster_room(spec, false), allocation->missing);
        if (!allocation->slots[node] && room >= least &&
            power_manager_watts(spec, room) / room < best.watts / best.slots)
            best = (struct piece){node, room, power_manager_watts(spec, room)};
    }
    return best;
}

/* A small efficient node is no gain if a larger one is needed anyway, so each step also tries to
 * finish on one node. */
double allocation_find_least_power(struct allocation *allocation, const struct task *task)
{
    struct resources need = sim_slot_need(allocation->manager->sim, task);
    double least = INFINITY;
    struct piece last = {0};
    uint32_t before_last = 0;
    begin(allocation, task);
    for (double watts = allocation->manager->least_watts; allocation->missing && watts < least;) {
        struct piece rest = least_power_piece(allocation, need, allocation->missing);
        if (watts + rest.watts < least) {
            least = watts + rest.watts;
            last = rest;
            before_last = allocation->count;
        }
        struct piece piece = least_power_piece(allocation, need, 1);
        watts += piece.watts;
        if (isfinite(watts))
            add(allocation, piece.node, piece.slots);
    }
    keep_first(allocation, before_last);
    add(allocation, last.node, last.slots);
    return least;
}

bool allocation_prepare(struct allocation *allocation)
{
    struct power_manager *manager = allocation->manager;
    const struct sim *sim = manager->sim;
    double more = 0;
    for (uint32_t i = 0; i < allocation->count; i++) {
        uint32_t node = allocation->nodes[i];
        if (node >= sim->nodes)
            return false;
        more += sim_watts_with(sim, node, allocation->slots[node]) - sim_watts(sim)[node];
    }
    if (!power_manager_make_headroom(manager, more, allocation->slots))
        return false;
    for (uint32_t i = 0; i < allocation->count; i++)
        if (power_manager_can_wake(manager, allocation->nodes[i]))
            power_manager_wake(manager, allocation->nodes[i]);
    return true;
}

bool allocation_start(struct allocation *allocation, struct task *task)
{
    struct sim *sim = allocation->manager->sim;
    for (uint32_t i = 0; i < allocation->count; i++)
        if (sim->node_states[allocation->nodes[i]].mode != NODE_AWAKE)
            return false;
    for (uint32_t i = 0; i < allocation->count; i++) {
        uint32_t node = allocation->nodes[i];
        for (uint32_t slot = 0; slot < allocation->slots[node]; slot++)
            sim_start(sim, task, node, sim->scenario->net_delay);
        power_manager_update(allocation->manager, node);
    }
    return true;
}
