/* A scheduler for trace-replay: one queue, from which a free slot takes the shortest task. Copy
 * this file into lib/sim/schedulers, and run make. */

#include <sys/param.h>

#include "base/fifo.h"
#include "base/heap.h"
#include "sim/scheduler.h"

struct shortest_first_options {
    double aging;
};

static SIM_OPTION_GROUP(shortest_first_options, NULL,
                        SIM_OPTION(shortest_first_options, aging, "aging", "X",
                                   "a second of waiting counts as X seconds less to run"));

struct shortest_first {
    struct heap tasks;
    struct fifo slots; /* the nodes of those that are free */
};

static void match(struct sim *sim)
{
    struct shortest_first *self = sim->state;
    if (self->tasks.count && self->slots.count)
        sim_start(sim, heap_pop(&self->tasks), fifo_pop(&self->slots, uint32_t), 0);
}

static void offer(struct sim *sim, struct task *task)
{
    struct shortest_first *self = sim->state;
    double aging = SIM_OPTIONS(sim, shortest_first_options)->aging;
    double key = (double)task->duration + aging * (double)task->ready;
    heap_push(&self->tasks, (int64_t)MIN(key, 9e18), task);
    match(sim);
}

static void next(struct sim *sim, uint32_t node, const struct task *finished)
{
    struct shortest_first *self = sim->state;
    fifo_push(&self->slots, uint32_t, node);
    match(sim);
}

static void *create(struct sim *sim)
{
    return sim_new(sim, struct shortest_first);
}

static void destroy(struct sim *sim)
{
    struct shortest_first *self = sim->state;
    heap_free(&self->tasks);
    fifo_free(&self->slots);
}

SCHEDULER(.name = "shortest-first", .options = {&shortest_first_options}, .create = create,
          .destroy = destroy, .offer = offer, .next = next)
