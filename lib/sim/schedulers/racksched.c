/* RackSched: the switch samples a few nodes, and forwards a task to the least loaded. There it
 * waits for any slot. The switch learns that a task has ended when its reply passes through. */

#include "sim/placement/queues.h"
#include "sim/placement/rate_limiter.h"

struct racksched {
    struct queues queues;
    struct rate_limiter limiter;
    uint16_t probes;
    uint32_t *loads; /* as the switch knows them */
};

static void forward(struct sim *sim, void *task, uint32_t number)
{
    struct racksched *self = sim->state;
    uint32_t best = random_below(&sim->random, sim->nodes);
    for (uint32_t i = 1; i < self->probes; i++) {
        uint32_t node = random_below(&sim->random, sim->nodes);
        best = self->loads[node] < self->loads[best] ? node : best;
    }
    self->loads[best]++;
    queues_send(sim, task, best);
}

static void on_task(struct sim *sim, void *task, uint32_t number)
{
    struct racksched *self = sim->state;
    sim_after(sim, rate_limiter_take(&self->limiter, sim->now, 1), forward, task, 0);
}

static void on_reply(struct sim *sim, void *item, uint32_t node)
{
    ((struct racksched *)sim->state)->loads[node]--;
}

static void offer(struct sim *sim, struct task *task)
{
    sim_send(sim, on_task, task, 0);
}

static void next(struct sim *sim, uint32_t node, const struct task *finished)
{
    if (finished)
        sim_send(sim, on_reply, NULL, node);
    queues_next(sim, node, finished);
}

static void *create(struct sim *sim)
{
    struct racksched *self = sim_new(sim, struct racksched);
    queues_start(sim, &self->queues);
    self->limiter = rate_limiter_create(sim, RATE_LIMITER_SWITCH_RATE);
    self->probes = SIM_OPTIONS(sim, probe_options)->probes;
    self->loads = sim_array(sim, uint32_t, sim->nodes_max);
    return self;
}

SCHEDULER(.name = "racksched", .options = {&packet_rate_options, &probe_options}, .create = create,
          .destroy = queues_destroy, .offer = offer, .next = next)
