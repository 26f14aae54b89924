/* A placement on trial: slots can be given and taken back, and their heat seen, before any task
 * starts. */
#pragma once

#include "sim/frame.h"
#include "sim/placement/air.h"

#define SKETCH_NOWHERE UINT32_MAX

/* A slot's worth of a task. */
struct sketch_piece {
    struct task *task;
    double memory;
    uint32_t node; /* or SKETCH_NOWHERE */
};

struct sketch_node {
    uint32_t busy; /* slots */
    uint32_t free;
    double spare; /* memory */
    double slot_w;
};

struct sketch {
    const struct sim *sim;
    struct air air;
    struct sketch_node *nodes;
    struct sketch_piece *pieces;
    size_t count;
    size_t capacity;
    uint64_t wanted; /* slots of waiting tasks that have no node yet */
};

/* Chooses the node for a piece that takes `memory`, or SKETCH_NOWHERE if it fits none. */
typedef uint32_t sketch_rule(const struct sketch *sketch, double memory);

struct sketch sketch_create(const struct sim *sim);
void sketch_free(struct sketch *sketch);

/* Starts again from the cluster as it is, with no pieces. */
void sketch_begin(struct sketch *sketch, uint64_t wanted);

/* Places all of a task, or returns false and places none of it. */
bool sketch_add(struct sketch *sketch, struct task *task, sketch_rule *rule);

/* Takes a piece from its node, if it has one, and gives it to `node`, which may be SKETCH_NOWHERE.
 */
void sketch_move(struct sketch *sketch, struct sketch_piece *piece, uint32_t node);

/* Takes all pieces from their nodes, and keeps them. */
void sketch_lift(struct sketch *sketch);

/* How many more pieces of that size `node` has room for, awake or not. */
static inline uint32_t sketch_room(const struct sketch *sketch, uint32_t node, double memory)
{
    const struct sketch_node *state = &sketch->nodes[node];
    if (memory * state->free <= state->spare)
        return state->free;
    return (uint32_t)(state->spare / memory);
}

static inline bool sketch_fits(const struct sketch *sketch, uint32_t node, double memory)
{
    return sketch->nodes[node].free && memory <= sketch->nodes[node].spare &&
           sketch->sim->node_states[node].mode == NODE_AWAKE;
}
