/* ExDe's decentralized architecture: consistent hashing takes each object to its node. Placers
 * share no state, so their number does not matter. */

#include <stdlib.h>
#include <sys/param.h>

#include "sim/placement/queues.h"

/* With this many points on the ring, nodes' shares differ by about a tenth. A huge cluster gets
 * fewer, to bound the ring's memory. */
enum { POINTS_OF_NODE = 100, POINTS_MAX = 4000000 };

struct decentralized_options {
    bool two_choices;
};

static SIM_OPTION_GROUP(decentralized_options, NULL,
                        SIM_OPTION(decentralized_options, two_choices, "two-choices", NULL,
                                   "decentralized takes the less loaded of two hashes"));

struct point {
    uint64_t place;
    uint32_t node;
};

struct decentralized {
    struct queues queues;
    struct point *ring;
    size_t point_count;
    uint32_t points_per_node;
    bool two_choices;
};

static int by_place(const void *left, const void *right)
{
    return COMPARE(((const struct point *)left)->place, ((const struct point *)right)->place);
}

static void make_ring(struct sim *sim)
{
    struct decentralized *self = sim->state;
    self->point_count = (size_t)sim->nodes * self->points_per_node;
    struct random places = {random_mix(sim->scenario->seed + 1)};
    for (size_t i = 0; i < self->point_count; i++)
        self->ring[i] = (struct point){random_next(&places), (uint32_t)(i / self->points_per_node)};
    qsort(self->ring, self->point_count, sizeof *self->ring, by_place);
}

/* Returns the node of the first point on the ring from `hash` on. */
static uint32_t node_at(const struct decentralized *self, uint64_t hash)
{
    const struct point *low = self->ring;
    for (size_t left = self->point_count; left > 1; left -= left / 2)
        low += low[left / 2 - 1].place < hash ? left / 2 : 0;
    return low->place < hash ? self->ring->node : low->node;
}

/* A gang fills its node, and continues on the next. */
static void on_task(struct sim *sim, void *item, uint32_t number)
{
    const struct decentralized *self = sim->state;
    struct task *task = item;
    uint32_t node = node_at(self, queues_hash(task));
    if (self->two_choices) {
        uint32_t other = node_at(self, random_mix(queues_hash(task)));
        node = self->queues.nodes[other].load < self->queues.nodes[node].load ? other : node;
    }
    for (uint32_t left = task->cpus; left; node = (node + 1) % sim->nodes)
        for (uint32_t slot = 0; left && slot < sim_slots(sim, node); slot++, left--)
            queues_send(sim, task, node);
}

static void offer(struct sim *sim, struct task *task)
{
    sim_send(sim, on_task, task, 0);
}

static uint32_t pick_victim(struct sim *sim, uint32_t thief)
{
    uint32_t first = random_below(&sim->random, sim->nodes);
    return queues_longer(sim->state, first, random_below(&sim->random, sim->nodes));
}

static void *create(struct sim *sim)
{
    struct decentralized *self = sim->state = sim_new(sim, struct decentralized);
    self->two_choices = SIM_OPTIONS(sim, decentralized_options)->two_choices;
    self->queues.pick_victim = pick_victim;
    queues_start(sim, &self->queues);
    self->points_per_node = MAX(1, MIN(POINTS_OF_NODE, POINTS_MAX / sim->nodes_max));
    self->ring = sim_array(sim, struct point, (size_t)sim->nodes_max * self->points_per_node);
    make_ring(sim);
    return self;
}

SCHEDULER(.name = "decentralized", .abilities = CAN_GANG,
          .options = {&decentralized_options, &steal_options}, .create = create,
          .destroy = queues_destroy, .offer = offer, .next = queues_next, .grow = make_ring)
