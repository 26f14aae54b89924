#include "sim/snapshot/room.h"

#include <math.h>

#include "base/mem.h"

struct room room_create(const struct sim *sim)
{
    struct room room = {sim, sim->scenario->scheduler->abilities & CAN_PACK,
                        mem_array(struct room_left, sim->nodes)};
    for (uint32_t node = 0; node < sim->nodes; node++) {
        const struct site_node *built = site_node(sim->site, node);
        room.left[node] = (struct room_left){room.packs ? built->cpus * SITE_SLACK : built->slots,
                                             built->memory * SITE_SLACK};
    }
    return room;
}

void room_free(struct room *room)
{
    free(room->left);
}

/* A packed task is one piece, and any other has a piece for each slot. */
static uint32_t pieces_of(const struct room *room, const struct task *task)
{
    return room->packs ? 1 : task->cpus;
}

static struct room_left piece_of(const struct room *room, const struct task *task)
{
    double memory = sim_memory(room->sim, task);
    return room->packs ? (struct room_left){task->request, memory * task->cpus}
                       : (struct room_left){1, memory};
}

static void take(struct room *room, const struct task *task, uint32_t node, uint32_t pieces)
{
    struct room_left piece = piece_of(room, task);
    room->left[node].cpus -= pieces * piece.cpus;
    room->left[node].memory -= pieces * piece.memory;
}

bool room_take(struct room *room, const struct task *task, uint32_t node, struct error *error)
{
    const struct site *site = room->sim->site;
    take(room, task, node, pieces_of(room, task));
    if (room->packs) /* To ask for more than a node has is the point of overbooking. */
        return true;
    if (room->left[node].cpus < 0)
        return error_input(error, "with it, the tasks on %s take %.0f slots, and that has %u",
                           site_name(site, node).text,
                           site_node(site, node)->slots - room->left[node].cpus,
                           site_node(site, node)->slots);
    double memory = site_node(site, node)->memory;
    return room->left[node].memory >= 0 ||
           error_input(error, "with it, the tasks on %s take %.0f bytes, and that has %.0f",
                       site_name(site, node).text, memory * SITE_SLACK - room->left[node].memory,
                       memory);
}

void room_take_held(struct room *room, const struct task *task)
{
    for (uint32_t i = 0; i < task->held; i++)
        take(room, task, task_node(task, i), 1);
}

bool room_has(const struct room *room, const struct task *task, bool only_awake)
{
    struct room_left piece = piece_of(room, task);
    double wanted = pieces_of(room, task);
    for (uint32_t node = 0; node < room->sim->nodes && wanted > 0; node++) {
        const struct room_left *left = &room->left[node];
        if (left->cpus >= piece.cpus && left->memory >= piece.memory &&
            (!only_awake || room->sim->node_states[node].mode != NODE_ASLEEP))
            wanted -= floor(fmin(left->cpus / piece.cpus,
                                 piece.memory > 0 ? left->memory / piece.memory : wanted));
    }
    return wanted <= 0;
}
