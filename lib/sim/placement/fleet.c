#include "sim/placement/fleet.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"

static double watts_per_slot(const struct site *site, uint32_t node)
{
    const struct site_node *built = site_node(site, node);
    return (built->busy_w - built->sleep_w) / built->slots;
}

static int by_efficiency(const void *left, const void *right, void *sim)
{
    const struct site *site = ((const struct sim *)sim)->site;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    double more = watts_per_slot(site, a) - watts_per_slot(site, b);
    if (more != 0)
        return more > 0 ? 1 : -1;
    return (a > b) - (a < b);
}

void fleet_start(struct fleet *fleet, struct sim *sim)
{
    uint32_t count = sim->nodes_max;
    *fleet = (struct fleet){.sim = sim,
                            .order = mem_array(uint32_t, count),
                            .ranks = mem_array(uint32_t, count),
                            .limit = INFINITY,
                            .awake_by = NEVER};
    for (size_t set = 0; set < FLEET_SET_COUNT; set++)
        fleet->sets[set] = mem_array(uint64_t, count / 64 + 1);
    for (uint32_t node = 0; node < count; node++) {
        fleet->order[node] = node;
        fleet->least_watts += site_node(sim->site, node)->sleep_w;
    }
    /* Only equal nodes grow, so those that exist always have the first ranks. */
    qsort_r(fleet->order, count, sizeof *fleet->order, by_efficiency, sim);
    for (uint32_t rank = 0; rank < count; rank++)
        fleet->ranks[fleet->order[rank]] = rank;
}

void fleet_free(struct fleet *fleet)
{
    for (size_t set = 0; set < FLEET_SET_COUNT; set++)
        free(fleet->sets[set]);
    free(fleet->order);
    free(fleet->ranks);
}

static void put(uint64_t *set, uint32_t rank, bool is_in)
{
    set[rank / 64] = (set[rank / 64] & ~(UINT64_C(1) << rank % 64)) | (uint64_t)is_in << rank % 64;
}

void fleet_note(struct fleet *fleet, uint32_t node)
{
    const struct sim_node *state = &fleet->sim->node_states[node];
    bool is_awake = state->mode == NODE_AWAKE;
    put(fleet->sets[FLEET_OPEN], fleet->ranks[node], is_awake && state->free);
    put(fleet->sets[FLEET_EMPTY], fleet->ranks[node], is_awake && !state->tasks);
}

void fleet_survey(struct fleet *fleet)
{
    const struct sim *sim = fleet->sim;
    fleet->asleep = 0;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        fleet_note(fleet, node);
        if (sim->node_states[node].mode == NODE_ASLEEP)
            fleet->asleep += sim_slots(sim, node);
    }
}

uint32_t fleet_next(const struct fleet *fleet, enum fleet_set set, uint32_t rank)
{
    for (; rank < fleet->sim->nodes_max; rank = (rank | 63) + 1) {
        uint64_t bits = fleet->sets[set][rank / 64] >> rank % 64;
        if (bits)
            return rank + (uint32_t)__builtin_ctzll(bits);
    }
    return fleet->sim->nodes_max;
}

/* A limit that is met exactly must not be lost to rounding. */
bool fleet_allows(const struct fleet *fleet, double watts)
{
    return watts <= fleet->limit * (1 + 1e-10);
}

bool fleet_can_wake(const struct fleet *fleet, uint32_t node)
{
    const struct sim *sim = fleet->sim;
    return node < sim->nodes && sim->node_states[node].mode == NODE_ASLEEP &&
           site_node(sim->site, node)->wake < fleet->awake_by - sim->now;
}

static void note_awake(struct sim *sim, void *item, uint32_t node)
{
    struct fleet *fleet = item;
    fleet->waking -= sim_slots(sim, node);
    fleet_note(fleet, node);
}

void fleet_wake(struct fleet *fleet, uint32_t node)
{
    struct sim *sim = fleet->sim;
    fleet->asleep -= sim_slots(sim, node);
    fleet->waking += sim_slots(sim, node);
    fleet->wakeups++;
    sim_wake(sim, node);
    sim_after(sim, sim->is_snapshot ? 0 : site_node(sim->site, node)->wake, note_awake, fleet,
              node);
}

static void put_to_sleep(struct fleet *fleet, uint32_t node)
{
    fleet->asleep += sim_slots(fleet->sim, node);
    fleet->sleeps++;
    sim_sleep(fleet->sim, node);
    fleet_note(fleet, node);
}

static double watts_if_full(const struct sim *sim)
{
    double watts = 0;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        const struct site_node *built = site_node(sim->site, node);
        watts += sim->node_states[node].mode == NODE_ASLEEP ? built->sleep_w : built->busy_w;
    }
    return watts;
}

void fleet_raise(struct fleet *fleet, uint64_t slots)
{
    const struct sim *sim = fleet->sim;
    double watts = watts_if_full(sim);
    for (uint32_t rank = 0; rank < sim->nodes && sim->slots - fleet->asleep < slots; rank++) {
        uint32_t node = fleet->order[rank];
        const struct site_node *built = site_node(sim->site, node);
        if (fleet_can_wake(fleet, node) && fleet_allows(fleet, watts + fleet_watts(built, 1))) {
            watts += fleet_watts(built, built->slots);
            fleet_wake(fleet, node);
        }
    }
}

static bool is_empty(const struct sim *sim, uint32_t node)
{
    return sim->node_states[node].mode == NODE_AWAKE && !sim->node_states[node].tasks;
}

void fleet_lower(struct fleet *fleet, uint64_t slots, const struct task *waiter)
{
    const struct sim *sim = fleet->sim;
    uint64_t up = sim->slots - fleet->asleep; /* on nodes no worse than the one at hand */
    uint64_t passed = 0;                      /* of those, on the ones that were left up */
    double grade = INFINITY;
    for (uint32_t rank = sim->nodes; rank-- && up > slots;) {
        uint32_t node = fleet->order[rank];
        if (sim->node_states[node].mode == NODE_ASLEEP)
            continue;
        if (watts_per_slot(sim->site, node) < grade) {
            grade = watts_per_slot(sim->site, node);
            up -= passed;
            passed = 0;
        }
        uint32_t own = sim_slots(sim, node);
        if (is_empty(sim, node) && up - own >= slots && !(waiter && sim_suits(sim, waiter, node))) {
            put_to_sleep(fleet, node);
            up -= own;
        } else {
            passed += own;
        }
    }
}

bool fleet_save(struct fleet *fleet, double more, const uint32_t *spared)
{
    const struct sim *sim = fleet->sim;
    double watts = sim_total_watts(sim) + more;
    if (fleet_allows(fleet, watts))
        return true;
    for (uint32_t rank = 0; (rank = fleet_next(fleet, FLEET_EMPTY, rank)) < sim->nodes; rank++)
        if (!spared || !spared[fleet->order[rank]])
            watts -= fleet_watts(site_node(sim->site, fleet->order[rank]), 0);
    if (!fleet_allows(fleet, watts))
        return false;
    for (uint32_t rank = sim->nodes; rank-- && !fleet_allows(fleet, sim_total_watts(sim) + more);) {
        uint32_t node = fleet->order[rank];
        if (is_empty(sim, node) && (!spared || !spared[node]))
            put_to_sleep(fleet, node);
    }
    return true;
}
