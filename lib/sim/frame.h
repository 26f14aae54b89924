/* The scheduler frame: all that a scheduler needs to know of the simulator. Each is one file in
 * lib/sim/schedulers. trace-schedulers(7) shows how to write one. */
#pragma once

#include "base/random.h"
#include "sim/scenario.h"
#include "sim/task.h"

struct sim {
    const struct scenario *scenario;
    int64_t now;
    uint32_t nodes;
    uint32_t nodes_max; /* once the cluster has grown */
    struct random random;
    void *state; /* what create() returned */
};

enum scheduler_ability {
    CAN_GANG = 1,    /* it gives a task as many slots as it has cpus */
    CAN_STEAL = 2,   /* it heeds --steal */
    CAN_MIGRATE = 4, /* and --migrate */
};

struct scheduler {
    const char *name;
    enum scheduler_ability abilities;
    void *(*create)(struct sim *sim);
    void (*destroy)(struct sim *sim);

    /* A client has a task, whose dependencies have finished. Those of one instant come in a row. */
    void (*offer)(struct sim *sim, struct task *task);

    /* A slot of `node` wants its next task, and waits until sim_start() gives it one. `finished`
     * is what it ran, or NULL if it is new. */
    void (*next)(struct sim *sim, uint32_t node, const struct task *finished);

    /* Optional: sim->nodes has risen. Calls of next() for the new slots follow. */
    void (*grow)(struct sim *sim);
};

/* Defines the file's scheduler, from its members, and makes it known by its name. */
#define SCHEDULER(...)                                                                             \
    __attribute__((constructor)) static void enrol(void)                                           \
    {                                                                                              \
        static const struct scheduler scheduler = {__VA_ARGS__};                                   \
        scheduler_enrol(&scheduler);                                                               \
    }

void scheduler_enrol(const struct scheduler *scheduler);

/* Gives `task` a waiting slot of `node`, which it reaches after `delay`. Returns whether the task
 * now has all its cpus. If so it runs, and is no longer the scheduler's. */
bool sim_start(struct sim *sim, struct task *task, uint32_t node, int64_t delay);

/* `handler` is called with `item` and `number`: after `delay`, or when a message that is sent now
 * has crossed the network. Calls that are due at one instant keep their order. */
typedef void sim_handler(struct sim *sim, void *item, uint32_t number);
void sim_after(struct sim *sim, int64_t delay, sim_handler *handler, void *item, uint32_t number);
void sim_send(struct sim *sim, sim_handler *handler, void *item, uint32_t number);

/* How far `node` is from the nearest of `count` others. */
enum distance sim_distance(const struct sim *sim, uint32_t node, const uint32_t *others,
                           uint32_t count);

/* One of the result's `counters`, for create() to ask for. */
uint64_t *sim_counter(struct sim *sim, const char *name);
