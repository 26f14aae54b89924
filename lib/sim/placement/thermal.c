#include "sim/placement/thermal.h"

#include "base/mem.h"

void *thermal_create_sized(struct sim *sim, size_t size)
{
    struct thermal *self = mem_alloc(1, size);
    *self = (struct thermal){
        .sim = sim, .trial = trial_placement_create(sim), .wakes = sim_counter(sim, "wakes")};
    return self;
}

void *thermal_create(struct sim *sim)
{
    return thermal_create_sized(sim, sizeof(struct thermal));
}

void thermal_destroy(struct sim *sim)
{
    struct thermal *self = sim->state;
    trial_placement_free(&self->trial);
    fifo_free(&self->queue);
    free(self);
}

static void enqueue(struct thermal *self, struct task *task)
{
    fifo_push(&self->queue, struct task *, task);
    self->slots += task->cpus;
    self->memory += sim_slot_need(self->sim, task).memory * task->cpus;
}

static struct task *dequeue(struct thermal *self)
{
    struct task *task = fifo_pop(&self->queue, struct task *);
    self->slots -= task->cpus;
    self->memory =
        self->slots ? self->memory - sim_slot_need(self->sim, task).memory * task->cpus : 0;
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

/* The rule of a snapshot that may wake nodes: those only when the others are full. */
static uint32_t pack_sleepers_too(const struct trial_placement *trial, double memory)
{
    uint32_t node = thermal_pack(trial, memory);
    for (uint32_t other = 0; node == TRIAL_PLACEMENT_NOWHERE && other < trial->sim->nodes; other++)
        if (trial->nodes[other].busy && trial_placement_room(trial, other, memory))
            node = other;
    return node != TRIAL_PLACEMENT_NOWHERE ? node
                                           : thermal_best_empty(trial, true, memory, trial->wanted);
}

/* Saves placing most of a gang, only to take it back. */
static bool has_room(const struct trial_placement *trial, const struct task *task,
                     bool sleepers_too)
{
    const struct sim *sim = trial->sim;
    if (trial->count + task->cpus > sim->free_slots)
        return false;
    if (task->cpus == 1)
        return true;
    double memory = sim_slot_need(sim, task).memory;
    uint64_t room = 0;
    for (uint32_t node = 0; node < sim->nodes && room < task->cpus; node++)
        if (sleepers_too || sim->node_states[node].mode == NODE_AWAKE)
            room += trial_placement_room(trial, node, memory);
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
    trial_placement_begin(trial, self->slots);
    for (size_t i = 0; i < self->queue.count && (!refused || self->sim->is_snapshot); i++) {
        struct task *task = fifo_at(&self->queue, struct task *, i);
        if (refused && is_no_smaller(self->sim, task, refused))
            continue;
        if (!has_room(trial, task, rule == pack_sleepers_too) ||
            !trial_placement_add(trial, task, rule))
            refused = task;
    }
}

/* Wakes the nodes that a snapshot's tasks cannot do without, and returns whether there were any. */
static bool wake_for_snapshot(struct thermal *self)
{
    uint64_t before = *self->wakes;
    thermal_try(self, pack_sleepers_too);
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
    /* Those that a snapshot passed over go once round the queue, and so keep their order. */
    for (size_t left = sim->is_snapshot ? self->queue.count : started; left; left--) {
        struct task *task = dequeue(self);
        if (!task->held)
            enqueue(self, task);
    }
}

void thermal_decide(struct thermal *self, trial_placement_rule *rule,
                    void (*refine)(struct thermal *self))
{
    while (self->slots && self->sim->free_slots) {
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
