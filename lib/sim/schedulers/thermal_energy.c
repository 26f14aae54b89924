/* Minimum computing energy: tasks are packed on few nodes, coolest inlet first. The rest sleep. */

#include <sys/param.h>

#include "sim/placement/thermal.h"

/* Wakes nodes until those not asleep have room for `wanted` pieces, or no other would help. */
static void wake_for(struct thermal *self, struct resources need, uint64_t wanted)
{
    const struct sim *sim = self->sim;
    struct trial_placement *trial = &self->trial;
    uint64_t room = 0;
    for (uint32_t node = 0; node < sim->nodes && room < wanted; node++)
        if (sim->node_states[node].mode != NODE_ASLEEP)
            room += trial_placement_room(trial, node, need);
    while (room < wanted) {
        uint32_t node = thermal_best_empty(trial, true, need, wanted - room);
        if (node == TRIAL_PLACEMENT_NOWHERE)
            return;
        thermal_wake(self, node);
        inlet_model_set(&trial->inlets, node, sim_watts(sim)[node]);
        room += trial_placement_room(trial, node, need);
    }
}

/* The first task must get room. The others count by their mean need, as the queue can be long. */
static void wake_for_queue(struct thermal *self)
{
    const struct task *first = fifo_at(&self->queue, struct task *, 0);
    uint64_t slots = (uint64_t)self->demand.cpus;
    struct resources mean = {.cpus = 1, .memory = MAX(self->demand.memory, 0) / (double)slots};
    trial_placement_begin(&self->trial, slots);
    wake_for(self, sim_slot_need(self->sim, first), first->cpus);
    wake_for(self, mean, slots);
}

static void sleep_empty_nodes(struct sim *sim)
{
    for (uint32_t node = 0; node < sim->nodes; node++)
        if (sim->node_states[node].mode == NODE_AWAKE && !sim->node_states[node].tasks)
            sim_sleep(sim, node);
}

static void decide(struct sim *sim)
{
    struct thermal *self = sim->state;
    uint64_t wakes = *self->wakes;
    thermal_decide(self, thermal_pack, NULL);
    if (!sim->free_slots || *self->wakes > wakes)
        return;
    if (self->queue.count && !sim->is_snapshot)
        wake_for_queue(self);
    else
        sleep_empty_nodes(sim);
}

SCHEDULER(.name = "thermal-energy", .abilities = CAN_GANG, .topics = BASIS_ALL,
          .create = thermal_create, .destroy = thermal_destroy, .offer = thermal_offer,
          .decide = decide)
