#include "sim/placement/trial_placement.h"

#include <sys/param.h>

#include "base/mem.h"

struct trial_placement trial_placement_create(struct sim *sim)
{
    struct trial_placement trial = {
        .sim = sim,
        .inlets = inlet_model_create(sim->cluster),
        .nodes = sim_array(sim, struct trial_placement_node, sim->nodes_max)};
    for (uint32_t node = 0; node < sim->nodes_max; node++)
        trial.nodes[node].slot_w = cluster_node(sim->cluster, node)->slot_w;
    return trial;
}

void trial_placement_free(struct trial_placement *trial)
{
    inlet_model_free(&trial->inlets);
    free(trial->pieces);
}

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

bool trial_placement_add(struct trial_placement *trial, struct task *task,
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
