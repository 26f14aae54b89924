#include "sim/placement/sketch.h"

#include <sys/param.h>

#include "base/mem.h"

struct sketch sketch_create(const struct sim *sim)
{
    struct sketch sketch = {.sim = sim,
                            .air = air_create(sim->site),
                            .nodes = mem_array(struct sketch_node, sim->nodes_max)};
    for (uint32_t node = 0; node < sim->nodes_max; node++)
        sketch.nodes[node].slot_w = site_node(sim->site, node)->slot_w;
    return sketch;
}

void sketch_free(struct sketch *sketch)
{
    air_free(&sketch->air);
    free(sketch->nodes);
    free(sketch->pieces);
}

void sketch_begin(struct sketch *sketch, uint64_t wanted)
{
    const struct sim *sim = sketch->sim;
    const double *watts = sim_watts(sim);
    if (sketch->air.installed != sim->site->installed) {
        air_free(&sketch->air);
        sketch->air = air_create(sim->site);
    }
    for (uint32_t node = 0; node < sim->nodes; node++) {
        const struct site_node *built = site_node(sim->site, node);
        const struct sim_node *state = &sim->node_states[node];
        sketch->nodes[node].busy = built->slots - state->free;
        sketch->nodes[node].free = state->free;
        sketch->nodes[node].spare = MAX(built->memory * SITE_SLACK - state->memory, 0);
        if (watts[node] != sketch->air.watts[node])
            air_set(&sketch->air, node, watts[node]);
    }
    sketch->count = 0;
    sketch->wanted = wanted;
}

/* Gives a piece to its node, or with a `count` of -1 takes it back. */
static void load(struct sketch *sketch, const struct sketch_piece *piece, int count)
{
    if (piece->node == SKETCH_NOWHERE)
        return;
    struct sketch_node *state = &sketch->nodes[piece->node];
    state->busy += (uint32_t)count;
    state->free -= (uint32_t)count;
    state->spare = MAX(state->spare - count * piece->memory, 0);
    sketch->wanted -= (uint64_t)count;
    air_set(&sketch->air, piece->node,
            site_node(sketch->sim->site, piece->node)->idle_w + state->busy * state->slot_w);
}

void sketch_move(struct sketch *sketch, struct sketch_piece *piece, uint32_t node)
{
    load(sketch, piece, -1);
    piece->node = node;
    load(sketch, piece, 1);
}

void sketch_lift(struct sketch *sketch)
{
    for (size_t i = 0; i < sketch->count; i++)
        sketch_move(sketch, &sketch->pieces[i], SKETCH_NOWHERE);
}

static void append(struct sketch *sketch, struct sketch_piece piece)
{
    if (sketch->count == sketch->capacity) {
        sketch->capacity = 2 * sketch->capacity + 1;
        sketch->pieces = mem_resize(sketch->pieces, sketch->capacity, sizeof piece);
    }
    sketch->pieces[sketch->count++] = piece;
    load(sketch, &piece, 1);
}

bool sketch_add(struct sketch *sketch, struct task *task, sketch_rule *rule)
{
    double memory = sim_memory(sketch->sim, task);
    for (uint32_t placed = 0; placed < task->cpus; placed++) {
        uint32_t node = rule(sketch, memory);
        if (node == SKETCH_NOWHERE) {
            while (placed--)
                load(sketch, &sketch->pieces[--sketch->count], -1);
            return false;
        }
        append(sketch, (struct sketch_piece){task, memory, node});
    }
    return true;
}
