#include "sim/placement/thermal.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"

void trial_placement_begin(struct trial_placement *trial, uint64_t wanted)
{
    const struct sim *sim = trial->sim;
    const double *watts = sim_watts(sim);
    if (trial->inlets.installed != sim->cluster->installed) {
        inlet_model_free(&trial->inlets);
        trial->inlets = inlet_model_create(sim->cluster);
    }
    for (uint32_t node = 0; node < sim->nodes; node++) {
        struct resources room = sim_room(sim, node);
        room.memory = MAX(room.memory, 0);
        trial->nodes[node].busy = sim_slots(sim, node) - sim->node_states[node].free;
        trial->nodes[node].room = room;
        if (watts[node] != trial->inlets.watts[node])
            inlet_model_set(&trial->inlets, node, watts[node]);
    }
    trial->count = 0;
    trial->wanted = wanted;
}

/* Gives a piece to its node, or with a `count` of -1 takes it back. */
static void load(struct trial_placement *trial, const struct trial_placement_piece *piece,
                 int count)
{
    if (piece->node == TRIAL_PLACEMENT_NOWHERE)
        return;
    struct trial_placement_node *state = &trial->nodes[piece->node];
    state->busy += (uint32_t)count;
    state->room = resources_add(state->room, -count, piece->need);
    state->room.memory = MAX(state->room.memory, 0);
    trial->wanted -= (uint64_t)count;
    inlet_model_set(&trial->inlets, piece->node,
                    cluster_node(trial->sim->cluster, piece->node)->idle_w +
                        state->busy * state->slot_w);
}

void trial_placement_move(struct trial_placement *trial, struct trial_placement_piece *piece,
                          uint32_t node)
{
    load(trial, piece, -1);
    piece->node = node;
    load(trial, piece, 1);
}

void trial_placement_unassign(struct trial_placement *trial)
{
    for (size_t i = 0; i < trial->count; i++)
        trial_placement_move(trial, &trial->pieces[i], TRIAL_PLACEMENT_NOWHERE);
}

static void append(struct trial_placement *trial, struct trial_placement_piece piece)
{
    if (trial->count == trial->capacity) {
        trial->capacity = 2 * trial->capacity + 1;
        trial->pieces = mem_resize(trial->pieces, trial->capacity, sizeof piece);
    }
    trial->pieces[trial->count++] = piece;
    load(trial, &piece, 1);
}

/* Places all of a task, or returns false and places none of it. */
static bool trial_placement_add(struct trial_placement *trial, struct task *task,
                                trial_placement_rule *rule)
{
    struct resources need = sim_slot_need(trial->sim, task);
    for (uint32_t placed = 0; placed < task->cpus; placed++) {
        uint32_t node = rule(trial, need);
        if (node == TRIAL_PLACEMENT_NOWHERE) {
            while (placed--)
                load(trial, &trial->pieces[--trial->count], -1);
            return false;
        }
        append(trial, (struct trial_placement_piece){task, need, node});
    }
    return true;
}

typedef double measure(const struct trial_placement *trial, uint32_t node);

/* Returns the node with the least measure; an infinite one rules a node out. It is inlined, since
 * it is the inner loop of three schedulers. */
static inline __attribute__((always_inline)) uint32_t
node_with_least(const struct trial_placement *trial, struct resources need, measure *of)
{
    uint32_t best = TRIAL_PLACEMENT_NOWHERE;
    double lowest = INFINITY;
    for (uint32_t node = 0; node < trial->sim->nodes; node++) {
        double value = trial_placement_fits(trial, node, need) ? of(trial, node) : INFINITY;
        if (value < lowest - INLET_MODEL_TIE) {
            best = node;
            lowest = value;
        }
    }
    return best;
}

static double next_outlet(const struct trial_placement *trial, uint32_t node)
{
    const struct inlet_model *inlets = &trial->inlets;
    double more = trial->nodes[node].slot_w;
    double own =
        inlets->cluster->recirculation
            ? inlet_model_per_watt(inlets, node, node)
            : inlets->room_per_watt + inlets->share_of_spot[node] * inlets->spot_per_watt[node];
    return inlet_model_inlet(inlets, node) + own * more +
           cluster_node(inlets->cluster, node)->outlet * (inlets->watts[node] + more);
}

uint32_t thermal_coolest_outlet(const struct trial_placement *trial, struct resources need)
{
    return node_with_least(trial, need, next_outlet);
}

static double busy_slots(const struct trial_placement *trial, uint32_t node)
{
    return trial->nodes[node].busy;
}

uint32_t thermal_fewest_tasks(const struct trial_placement *trial, struct resources need)
{
    return node_with_least(trial, need, busy_slots);
}

uint32_t thermal_best_empty(const struct trial_placement *trial, bool asleep, struct resources need,
                            uint64_t wanted)
{
    uint32_t best = TRIAL_PLACEMENT_NOWHERE;
    uint64_t most = 1;
    double coolest = INFINITY;
    for (uint32_t node = 0; node < trial->sim->nodes; node++) {
        if (trial->nodes[node].busy ||
            trial->sim->node_states[node].mode != (asleep ? NODE_ASLEEP : NODE_AWAKE))
            continue;
        uint64_t holds = MIN(trial_placement_room(trial, node, need), wanted);
        double inlet = inlet_model_inlet(&trial->inlets, node);
        if (holds > most || (holds == most && inlet < coolest - INLET_MODEL_TIE)) {
            best = node;
            most = holds;
            coolest = inlet;
        }
    }
    return best;
}

static double inlet_if_busy(const struct trial_placement *trial, uint32_t node)
{
    return trial->nodes[node].busy ? inlet_model_inlet(&trial->inlets, node) : INFINITY;
}

uint32_t thermal_pack(const struct trial_placement *trial, struct resources need)
{
    uint32_t node = node_with_least(trial, need, inlet_if_busy);
    return node != TRIAL_PLACEMENT_NOWHERE ? node
                                           : thermal_best_empty(trial, false, need, trial->wanted);
}

uint32_t thermal_lowest_peak(const struct trial_placement *trial, struct resources need)
{
    uint32_t hottest = inlet_model_hottest(&trial->inlets);
    uint32_t best = TRIAL_PLACEMENT_NOWHERE;
    struct inlet_model_effect lowest = {INFINITY, INFINITY};
    for (uint32_t node = 0; node < trial->sim->nodes; node++) {
        if (!trial_placement_fits(trial, node, need))
            continue;
        struct inlet_model_effect effect =
            inlet_model_try(&trial->inlets, hottest, node, trial->nodes[node].slot_w, lowest.peak);
        if (inlet_model_is_cooler(effect, lowest)) {
            best = node;
            lowest = effect;
        }
    }
    return best;
}

void *thermal_create_sized(struct sim *sim, size_t size)
{
    struct thermal *self = sim_alloc(sim, 1, size);
    *self = (struct thermal){.sim = sim, .wakes = sim_counter(sim, "wakes")};
    self->trial = (struct trial_placement){
        .sim = sim,
        .inlets = inlet_model_create(sim->cluster),
        .nodes = sim_array(sim, struct trial_placement_node, sim->nodes_max)};
    for (uint32_t node = 0; node < sim->nodes_max; node++)
        self->trial.nodes[node].slot_w = cluster_node(sim->cluster, node)->slot_w;
    return self;
}

void *thermal_create(struct sim *sim)
{
    return thermal_create_sized(sim, sizeof(struct thermal));
}

void thermal_destroy(struct sim *sim)
{
    struct thermal *self = sim->state;
    inlet_model_free(&self->trial.inlets);
    free(self->trial.pieces);
    fifo_free(&self->queue);
}

static void enqueue(struct thermal *self, struct task *task)
{
    fifo_push(&self->queue, struct task *, task);
    self->demand = resources_add(self->demand, task->cpus, sim_slot_need(self->sim, task));
}

static struct task *dequeue(struct thermal *self)
{
    struct task *task = fifo_pop(&self->queue, struct task *);
    self->demand = self->queue.count ? resources_add(self->demand, -(double)task->cpus,
                                                     sim_slot_need(self->sim, task))
                                     : (struct resources){0};
    return task;
}

void thermal_offer(struct sim *sim, struct task *task)
{
    enqueue(sim->state, task);
}

void thermal_wake(struct thermal *self, uint32_t node)
{
    sim_wake(self->sim, node);
    ++*self->wakes;
}

/* The rule for finding which nodes a snapshot must wake. It uses a sleeping node only if the others
 * are full. */
static uint32_t pack_with_sleeping(const struct trial_placement *trial, struct resources need)
{
    uint32_t node = thermal_pack(trial, need);
    for (uint32_t other = 0; node == TRIAL_PLACEMENT_NOWHERE && other < trial->sim->nodes; other++)
        if (trial->nodes[other].busy && trial_placement_room(trial, other, need))
            node = other;
    return node != TRIAL_PLACEMENT_NOWHERE ? node
                                           : thermal_best_empty(trial, true, need, trial->wanted);
}

/* A quick test, which saves placing most of a gang only to take it back. */
static bool has_room(const struct trial_placement *trial, const struct task *task,
                     bool with_sleeping)
{
    const struct sim *sim = trial->sim;
    if (trial->count + task->cpus > sim->free_slots)
        return false;
    if (task->cpus == 1)
        return true;
    struct resources need = sim_slot_need(sim, task);
    uint64_t room = 0;
    for (uint32_t node = 0; node < sim->nodes && room < task->cpus; node++)
        if (with_sleeping || sim->node_states[node].mode == NODE_AWAKE)
            room += trial_placement_room(trial, node, need);
    return room >= task->cpus;
}

static bool is_no_smaller(const struct sim *sim, const struct task *task, const struct task *other)
{
    return task->cpus >= other->cpus &&
           resources_fit(sim_slot_need(sim, other), sim_slot_need(sim, task));
}

void thermal_try(struct thermal *self, trial_placement_rule *rule)
{
    struct trial_placement *trial = &self->trial;
    const struct task *refused = NULL;
    trial_placement_begin(trial, (uint64_t)self->demand.cpus);
    for (size_t i = 0; i < self->queue.count && (!refused || self->sim->is_snapshot); i++) {
        struct task *task = fifo_at(&self->queue, struct task *, i);
        if (refused && is_no_smaller(self->sim, task, refused))
            continue;
        if (!has_room(trial, task, rule == pack_with_sleeping) ||
            !trial_placement_add(trial, task, rule))
            refused = task;
    }
}

/* Wakes the nodes that a snapshot's tasks cannot do without, and returns whether there were any. */
static bool wake_for_snapshot(struct thermal *self)
{
    uint64_t before = *self->wakes;
    thermal_try(self, pack_with_sleeping);
    for (size_t i = 0; i < self->trial.count; i++)
        if (self->sim->node_states[self->trial.pieces[i].node].mode == NODE_ASLEEP)
            thermal_wake(self, self->trial.pieces[i].node);
    return *self->wakes > before;
}

static void start_trial(struct thermal *self)
{
    struct sim *sim = self->sim;
    size_t started = 0;
    for (size_t i = 0; i < self->trial.count; i++) {
        const struct trial_placement_piece *piece = &self->trial.pieces[i];
        started += sim_start(sim, piece->task, piece->node, sim->scenario->net_delay);
    }
    /* A snapshot's skipped tasks rotate once through the queue, and so keep their order. */
    for (size_t left = sim->is_snapshot ? self->queue.count : started; left; left--) {
        struct task *task = dequeue(self);
        if (!task->held)
            enqueue(self, task);
    }
}

void thermal_decide(struct thermal *self, trial_placement_rule *rule,
                    void (*refine)(struct thermal *self))
{
    while (self->queue.count && self->sim->free_slots) {
        if (self->sim->is_snapshot && wake_for_snapshot(self))
            return; /* and decide again, with them awake */
        thermal_try(self, rule);
        if (!self->trial.count)
            return;
        if (refine)
            refine(self);
        start_trial(self);
    }
}
