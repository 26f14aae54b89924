#include "sim/placement/power_manager.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"

static double watts_per_slot(const struct cluster *cluster, uint32_t node)
{
    const struct cluster_node *built = cluster_node(cluster, node);
    return (built->busy_w - built->sleep_w) / built->slots;
}

static int by_efficiency(const void *left, const void *right, void *sim)
{
    const struct cluster *cluster = ((const struct sim *)sim)->cluster;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    double more = watts_per_slot(cluster, a) - watts_per_slot(cluster, b);
    if (more != 0)
        return more > 0 ? 1 : -1;
    return (a > b) - (a < b);
}

void power_manager_start(struct power_manager *manager, struct sim *sim)
{
    uint32_t count = sim->nodes_max;
    *manager = (struct power_manager){.sim = sim,
                                      .order = mem_array(uint32_t, count),
                                      .ranks = mem_array(uint32_t, count),
                                      .limit = INFINITY,
                                      .awake_by = NEVER};
    for (size_t set = 0; set < POWER_MANAGER_SET_COUNT; set++)
        manager->sets[set] = mem_array(uint64_t, count / 64 + 1);
    for (uint32_t node = 0; node < count; node++) {
        manager->order[node] = node;
        manager->least_watts += cluster_node(sim->cluster, node)->sleep_w;
    }
    /* Only equal nodes grow, so those that exist always have the first ranks. */
    qsort_r(manager->order, count, sizeof *manager->order, by_efficiency, sim);
    for (uint32_t rank = 0; rank < count; rank++)
        manager->ranks[manager->order[rank]] = rank;
}

void power_manager_free(struct power_manager *manager)
{
    for (size_t set = 0; set < POWER_MANAGER_SET_COUNT; set++)
        free(manager->sets[set]);
    free(manager->order);
    free(manager->ranks);
}

static void put(uint64_t *set, uint32_t rank, bool is_in)
{
    set[rank / 64] = (set[rank / 64] & ~(UINT64_C(1) << rank % 64)) | (uint64_t)is_in << rank % 64;
}

void power_manager_note(struct power_manager *manager, uint32_t node)
{
    const struct sim_node *state = &manager->sim->node_states[node];
    bool is_awake = state->mode == NODE_AWAKE;
    put(manager->sets[POWER_MANAGER_OPEN], manager->ranks[node], is_awake && state->free);
    put(manager->sets[POWER_MANAGER_EMPTY], manager->ranks[node], is_awake && !state->tasks);
}

void power_manager_rescan(struct power_manager *manager)
{
    const struct sim *sim = manager->sim;
    manager->asleep = 0;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        power_manager_note(manager, node);
        if (sim->node_states[node].mode == NODE_ASLEEP)
            manager->asleep += sim_slots(sim, node);
    }
}

uint32_t power_manager_next(const struct power_manager *manager, enum power_manager_set set,
                            uint32_t rank)
{
    for (; rank < manager->sim->nodes_max; rank = (rank | 63) + 1) {
        uint64_t bits = manager->sets[set][rank / 64] >> rank % 64;
        if (bits)
            return rank + (uint32_t)__builtin_ctzll(bits);
    }
    return manager->sim->nodes_max;
}

/* A limit that is met exactly must not be lost to rounding. */
bool power_manager_allows(const struct power_manager *manager, double watts)
{
    return watts <= manager->limit * (1 + 1e-10);
}

bool power_manager_can_wake(const struct power_manager *manager, uint32_t node)
{
    const struct sim *sim = manager->sim;
    return node < sim->nodes && sim->node_states[node].mode == NODE_ASLEEP &&
           cluster_node(sim->cluster, node)->wake < manager->awake_by - sim->now;
}

static void note_awake(struct sim *sim, void *item, uint32_t node)
{
    struct power_manager *manager = item;
    manager->waking -= sim_slots(sim, node);
    power_manager_note(manager, node);
}

void power_manager_wake(struct power_manager *manager, uint32_t node)
{
    struct sim *sim = manager->sim;
    manager->asleep -= sim_slots(sim, node);
    manager->waking += sim_slots(sim, node);
    manager->wakeups++;
    sim_wake(sim, node);
    sim_after(sim, sim->is_snapshot ? 0 : cluster_node(sim->cluster, node)->wake, note_awake,
              manager, node);
}

static void put_to_sleep(struct power_manager *manager, uint32_t node)
{
    manager->asleep += sim_slots(manager->sim, node);
    manager->sleeps++;
    sim_sleep(manager->sim, node);
    power_manager_note(manager, node);
}

static double watts_if_full(const struct sim *sim)
{
    double watts = 0;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        const struct cluster_node *built = cluster_node(sim->cluster, node);
        watts += sim->node_states[node].mode == NODE_ASLEEP ? built->sleep_w : built->busy_w;
    }
    return watts;
}

void power_manager_raise(struct power_manager *manager, uint64_t slots)
{
    const struct sim *sim = manager->sim;
    double watts = watts_if_full(sim);
    for (uint32_t rank = 0; rank < sim->nodes && sim->slots - manager->asleep < slots; rank++) {
        uint32_t node = manager->order[rank];
        const struct cluster_node *built = cluster_node(sim->cluster, node);
        if (power_manager_can_wake(manager, node) &&
            power_manager_allows(manager, watts + power_manager_watts(built, 1))) {
            watts += power_manager_watts(built, built->slots);
            power_manager_wake(manager, node);
        }
    }
}

static bool is_empty(const struct sim *sim, uint32_t node)
{
    return sim->node_states[node].mode == NODE_AWAKE && !sim->node_states[node].tasks;
}

void power_manager_lower(struct power_manager *manager, uint64_t slots, const struct task *waiter)
{
    const struct sim *sim = manager->sim;
    uint64_t up = sim->slots - manager->asleep; /* on nodes no worse than the one at hand */
    uint64_t passed = 0;                        /* of those, on the ones that were left up */
    double grade = INFINITY;
    for (uint32_t rank = sim->nodes; rank-- && up > slots;) {
        uint32_t node = manager->order[rank];
        if (sim->node_states[node].mode == NODE_ASLEEP)
            continue;
        if (watts_per_slot(sim->cluster, node) < grade) {
            grade = watts_per_slot(sim->cluster, node);
            up -= passed;
            passed = 0;
        }
        uint32_t own = sim_slots(sim, node);
        if (is_empty(sim, node) && up - own >= slots &&
            !(waiter && resources_fit(sim_slot_need(sim, waiter), sim_room(sim, node)))) {
            put_to_sleep(manager, node);
            up -= own;
        } else {
            passed += own;
        }
    }
}

bool power_manager_save(struct power_manager *manager, double more, const uint32_t *spared)
{
    const struct sim *sim = manager->sim;
    double watts = sim_total_watts(sim) + more;
    if (power_manager_allows(manager, watts))
        return true;
    for (uint32_t rank = 0;
         (rank = power_manager_next(manager, POWER_MANAGER_EMPTY, rank)) < sim->nodes; rank++)
        if (!spared || !spared[manager->order[rank]])
            watts -= power_manager_watts(cluster_node(sim->cluster, manager->order[rank]), 0);
    if (!power_manager_allows(manager, watts))
        return false;
    for (uint32_t rank = sim->nodes;
         rank-- && !power_manager_allows(manager, sim_total_watts(sim) + more);) {
        uint32_t node = manager->order[rank];
        if (is_empty(sim, node) && (!spared || !spared[node]))
            put_to_sleep(manager, node);
    }
    return true;
}
