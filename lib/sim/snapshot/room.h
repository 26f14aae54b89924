/* What the tasks of a snapshot ask of each node, and so what room it has left. */
#pragma once

#include "sim/frame.h"

struct room {
    const struct sim *sim;
    bool packs; /* tasks take cpus, and not slots */
    struct room_left {
        double cpus;
        double memory;
    } * left;
};

struct room room_create(const struct sim *sim);
void room_free(struct room *room);

/* Takes all that a task needs from one node. Fails if that node is then overfull. */
bool room_take(struct room *room, const struct task *task, uint32_t node, struct error *error);

/* Takes what the engine has given a task, which may be slots on several nodes. */
void room_take_held(struct room *room, const struct task *task);

/* Whether the task would fit among the nodes that are awake, or else among all. */
bool room_has(const struct room *room, const struct task *task, bool only_awake);
