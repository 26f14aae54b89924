#include "sim/placement/power_manager.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"

static double watts_per_slot(const struct cluster *cluster, uint32_t node)
{
    const struct cluster_node *spec = cluster_node(cluster, node);
    return (spec->busy_w - spec->sleep_w) / spec->slots;
}

/* Returns what a node draws above its sleep power, with `busy` slots in use. */
static double watts_above_sleep(const struct cluster_node *node, uint32_t busy)
{
    return node->idle_w - node->sleep_w + (node->busy_w - node->idle_w) * busy / node->slots;
}

static int by_efficiency(const void *left, const void *right, void *sim)
{
    const struct cluster *cluster = ((const struct sim *)sim)->cluster;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return COMPARE(watts_per_slot(cluster, a), watts_per_slot(cluster, b)) ?: COMPARE(a, b);
}

void power_manager_start(struct power_manager *manager, struct sim *sim)
{
    uint32_t count = sim->nodes_max;
    *manager = (struct power_manager){.sim = sim,
                                      .order = sim_array(sim, uint32_t, count),
                                      .ranks = sim_array(sim, uint32_t, count),
                                      .limit = INFINITY,
                                      .awake_by = NEVER};
    for (size_t set = 0; set < POWER_MANAGER_SET_COUNT; set++)
        manager->sets[set] = sim_array(sim, uint64_t, count / 64 + 1);
    for (uint32_t node = 0; node < count; node++) {
        manager->order[node] = node;
        manager->least_watts += cluster_node(sim->cluster, node)->sleep_w;
    }
    /* Only a cluster of identical nodes grows, so the nodes that exist have the first ranks. */
    qsort_r(manager->order, count, sizeof *manager->order, by_efficiency, sim);
    for (uint32_t rank = 0; rank < count; rank++)
        manager->ranks[manager->order[rank]] = rank;
}

static void put(uint64_t *set, uint32_t rank, bool is_in)
{
    set[rank / 64] = (set[rank / 64] & ~(UINT64_C(1) << rank % 64)) | (uint64_t)is_in << rank % 64;
}

void power_manager_update(struct power_manager *manager, uint32_t node)
{
    const struct sim_node *state = &manager->sim->node_states[node];
    bool is_awake = state->mode == NODE_AWAKE;
    put(manager->sets[POWER_MANAGER_FREE_SLOT], manager->ranks[node], is_awake && state->free);
    put(manager->sets[POWER_MANAGER_EMPTY], manager->ranks[node], is_awake && !state->tasks);
}

void power_manager_rescan(struct power_manager *manager)
{
    const struct sim *sim = manager->sim;
    manager->asleep = 0;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        power_manager_update(manager, node);
        if (sim->node_states[node].mode == NODE_ASLEEP)
            manager->asleep += sim_slots(sim, node);
    }
}

/* Returns the first rank in the set from `rank` on, or sim->nodes_max. */
static uint32_t next_rank(const struct power_manager *manager, enum power_manager_set set,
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

static bool can_wake(const struct power_manager *manager, uint32_t node)
{
    const struct sim *sim = manager->sim;
    return node < sim->nodes && sim->node_states[node].mode == NODE_ASLEEP &&
           cluster_node(sim->cluster, node)->wake < manager->awake_by - sim->now;
}

static void on_awake(struct sim *sim, void *item, uint32_t node)
{
    struct power_manager *manager = item;
    manager->waking -= sim_slots(sim, node);
    power_manager_update(manager, node);
}

static void wake(struct power_manager *manager, uint32_t node)
{
    struct sim *sim = manager->sim;
    manager->asleep -= sim_slots(sim, node);
    manager->waking += sim_slots(sim, node);
    manager->wakeups++;
    sim_wake(sim, node);
    sim_after(sim, sim->is_snapshot ? 0 : cluster_node(sim->cluster, node)->wake, on_awake, manager,
              node);
}

static void put_to_sleep(struct power_manager *manager, uint32_t node)
{
    manager->asleep += sim_slots(manager->sim, node);
    manager->sleeps++;
    sim_sleep(manager->sim, node);
    power_manager_update(manager, node);
}

static double watts_if_full(const struct sim *sim)
{
    double watts = 0;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        const struct cluster_node *spec = cluster_node(sim->cluster, node);
        watts += sim->node_states[node].mode == NODE_ASLEEP ? spec->sleep_w : spec->busy_w;
    }
    return watts;
}

void power_manager_scale_up(struct power_manager *manager, uint64_t slots)
{
    const struct sim *sim = manager->sim;
    double watts = watts_if_full(sim);
    for (uint32_t rank = 0; rank < sim->nodes && sim->slots - manager->asleep < slots; rank++) {
        uint32_t node = manager->order[rank];
        const struct cluster_node *spec = cluster_node(sim->cluster, node);
        if (can_wake(manager, node) &&
            power_manager_allows(manager, watts + watts_above_sleep(spec, 1))) {
            watts += watts_above_sleep(spec, spec->slots);
            wake(manager, node);
        }
    }
}

static bool is_empty(const struct sim *sim, uint32_t node)
{
    return sim->node_states[node].mode == NODE_AWAKE && !sim->node_states[node].tasks;
}

void power_manager_scale_down(struct power_manager *manager, uint64_t slots,
                              const struct task *waiter)
{
    const struct sim *sim = manager->sim;
    uint64_t up = sim->slots - manager->asleep; /* slots on nodes at least this efficient */
    uint64_t passed = 0;                        /* of those, the ones left up so far */
    double slot_watts = INFINITY;
    for (uint32_t rank = sim->nodes; rank-- && up > slots;) {
        uint32_t node = manager->order[rank];
        if (sim->node_states[node].mode == NODE_ASLEEP)
            continue;
        if (watts_per_slot(sim->cluster, node) < slot_watts) {
            slot_watts = watts_per_slot(sim->cluster, node);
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

bool power_manager_make_headroom(struct power_manager *manager, double more, const uint32_t *spared)
{
    const struct sim *sim = manager->sim;
    double watts = sim_total_watts(sim) + more;
    if (power_manager_allows(manager, watts))
        return true;
    for (uint32_t rank = 0; (rank = next_rank(manager, POWER_MANAGER_EMPTY, rank)) < sim->nodes;
         rank++)
        if (!spared || !spared[manager->order[rank]])
            watts -= watts_above_sleep(cluster_node(sim->cluster, manager->order[rank]), 0);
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

struct candidate {
    struct task *task;
    float worth; /* of each of its slots to its user, given the user's older tasks */
};

/* The cluster as it would be after the evictions. */
struct trial {
    const struct sim *sim;
    uint32_t *busy; /* slots, by node */
    double watts;
};

static int by_age(const struct task *a, const struct task *b)
{
    return COMPARE(a->start, b->start) ?: COMPARE(a->number, b->number);
}

static int by_user(const void *left, const void *right)
{
    const struct task *a = ((const struct candidate *)left)->task;
    const struct task *b = ((const struct candidate *)right)->task;
    return COMPARE(a->user, b->user) ?: by_age(a, b);
}

/* Of equally valuable tasks, the youngest goes first, as it loses the least work. */
static int by_worth(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return COMPARE(a->worth, b->worth) ?: by_age(b->task, a->task);
}

static void rank_candidates(struct candidate *candidates, size_t count,
                            const struct utilities *utilities)
{
    qsort(candidates, count, sizeof *candidates, by_user);
    uint64_t held = 0;
    for (size_t i = 0; i < count; i++) {
        const struct task *task = candidates[i].task;
        if (i && task->user != candidates[i - 1].task->user)
            held = 0;
        candidates[i].worth =
            utility_margin(utilities_find(utilities, task->user), held, task->cpus);
        held += task->cpus;
    }
    qsort(candidates, count, sizeof *candidates, by_worth);
}

static double watts_of(const struct trial *trial, uint32_t node)
{
    uint32_t busy = trial->busy[node];
    return busy ? watts_above_sleep(cluster_node(trial->sim->cluster, node), busy) : 0;
}

/* Adds the task to the trial if `step` is 1, and removes it if `step` is -1. */
static void move(struct trial *trial, const struct task *task, int step)
{
    for (uint32_t i = 0; i < task->held; i++) {
        uint32_t node = task_node(task, i);
        double before = watts_of(trial, node);
        trial->busy[node] += (uint32_t)step;
        trial->watts += watts_of(trial, node) - before;
    }
}

void power_manager_choose_victims(const struct power_manager *manager,
                                  const struct utilities *utilities, struct fifo *evicted)
{
    const struct sim *sim = manager->sim;
    AUTO_FREE uint32_t *busy = mem_array(uint32_t, sim->nodes);
    struct trial trial = {sim, busy, sim_total_watts(sim)};
    for (uint32_t node = 0; node < sim->nodes; node++)
        if (sim->node_states[node].mode == NODE_AWAKE)
            trial.watts -= sim_watts(sim)[node] - cluster_node(sim->cluster, node)->sleep_w;

    AUTO_FREE struct candidate *candidates =
        mem_array(struct candidate, sim->slots - sim->free_slots);
    size_t count = 0;
    const struct job *job = NULL;
    struct task *task = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link)
        TAILQ_FOREACH (task, &job->runners, link) {
            candidates[count++].task = task;
            move(&trial, task, 1);
        }
    rank_candidates(candidates, count, utilities);

    size_t gone = 0;
    while (gone < count && !power_manager_allows(manager, trial.watts))
        move(&trial, candidates[gone++].task, -1);
    /* The last eviction may have emptied a node and saved more than needed. Spare what fits. */
    while (gone--) {
        task = candidates[gone].task;
        move(&trial, task, 1);
        if (!power_manager_allows(manager, trial.watts)) {
            move(&trial, task, -1);
            fifo_push(evicted, struct task *, task);
        }
    }
}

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
         (rank = next_rank(manager, POWER_MANAGER_FREE_SLOT, rank)) < manager->sim->nodes;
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
        if (can_wake(manager, manager->order[rank]))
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
            watts_above_sleep(spec, room) / room < best.watts / best.slots)
            best = (struct piece){node, room, watts_above_sleep(spec, room)};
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
        if (can_wake(manager, allocation->nodes[i]))
            wake(manager, allocation->nodes[i]);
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
