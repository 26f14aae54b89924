/* Sparrow: for a job's tasks, a scheduler leaves a few times as many probes on random nodes (batch
 * sampling). A free slot takes the oldest probe, and only then asks for a task (late binding). Once
 * all are given out, the scheduler cancels the other probes. */

#include "base/fifo.h"
#include "base/mem.h"
#include "sim/placement/rate_limiter.h"

/* Decisions per second of each scheduler, as the thesis measured them. */
#define DECISION_RATE 5e5

/* The tasks of one job that were submitted together. */
struct batch {
    struct fifo tasks;
    struct rate_limiter *scheduler;
    uint64_t job;
    int64_t submitted;
    int64_t probed;    /* when its probes reached their nodes */
    int64_t cancelled; /* when the nodes hear that it needs no more slots */
    uint64_t probes;   /* that are still queued or in flight */
};

struct node {
    struct fifo probes;
    uint32_t free;
};

struct sparrow {
    struct rate_limiter *schedulers;
    uint32_t scheduler_count;
    uint16_t probes_per_task;
    uint64_t batch_count;
    struct batch *open; /* the latest batch, until it reaches its scheduler */
    struct node *nodes;
    uint32_t *shuffled; /* the nodes' numbers, to sample without replacement */
    uint64_t *probes;
    uint64_t *empty_replies;
};

static void drop_probe(struct batch *batch)
{
    if (--batch->probes == 0) {
        fifo_free(&batch->tasks);
        free(batch);
    }
}

static bool has_probe(const struct sim *sim, struct node *node)
{
    while (node->probes.count && fifo_at(&node->probes, struct batch *, 0)->cancelled <= sim->now)
        drop_probe(fifo_pop(&node->probes, struct batch *));
    return node->probes.count > 0;
}

static sim_handler on_request;

static void ask(struct sim *sim, uint32_t number)
{
    struct node *node = &((struct sparrow *)sim->state)->nodes[number];
    for (; has_probe(sim, node) && node->free; node->free--)
        sim_send(sim, on_request, fifo_pop(&node->probes, struct batch *), number);
}

static void on_free_slot(struct sim *sim, void *item, uint32_t node)
{
    ((struct sparrow *)sim->state)->nodes[node].free++;
    ask(sim, node);
}

static void on_request(struct sim *sim, void *item, uint32_t node)
{
    struct batch *batch = item;
    int64_t net_delay = sim->scenario->net_delay;
    int64_t delay =
        rate_limiter_take(batch->scheduler, sim->now, batch->tasks.count > 0) + net_delay;
    if (batch->tasks.count) {
        struct task *task = fifo_pop(&batch->tasks, struct task *);
        sim_start(sim, task, node, delay);
        task->queued = batch->probed;
        task->taken = sim->now - net_delay;
        batch->cancelled = batch->tasks.count ? NEVER : task->start;
    } else {
        ++*((struct sparrow *)sim->state)->empty_replies;
        sim_after(sim, delay, on_free_slot, NULL, node);
    }
    drop_probe(batch);
}

static void on_probe(struct sim *sim, void *item, uint32_t node)
{
    struct batch *batch = item;
    batch->probed = sim->now;
    fifo_push(&((struct sparrow *)sim->state)->nodes[node].probes, struct batch *, batch);
    ask(sim, node);
}

/* No node gets a second probe until each has one. */
static void on_batch(struct sim *sim, void *item, uint32_t number)
{
    struct sparrow *self = sim->state;
    struct batch *batch = item;
    if (self->open == batch)
        self->open = NULL;
    batch->probes = batch->tasks.count * self->probes_per_task;
    *self->probes += batch->probes;
    for (uint64_t i = 0; i < batch->probes; i++) {
        uint32_t dealt = (uint32_t)(i % sim->nodes);
        uint32_t *pick = &self->shuffled[dealt + random_below(&sim->random, sim->nodes - dealt)];
        uint32_t node = *pick;
        *pick = self->shuffled[dealt];
        self->shuffled[dealt] = node;
        sim_send(sim, on_probe, batch, node);
    }
}

static void offer(struct sim *sim, struct task *task)
{
    struct sparrow *self = sim->state;
    if (!self->open || self->open->job != task->job || self->open->submitted != sim->now) {
        self->open = mem_new(struct batch);
        *self->open = (struct batch){
            .scheduler = &self->schedulers[self->batch_count++ % self->scheduler_count],
            .job = task->job,
            .submitted = sim->now,
            .cancelled = NEVER};
        sim_send(sim, on_batch, self->open, 0);
    }
    fifo_push(&self->open->tasks, struct task *, task);
}

static void next(struct sim *sim, uint32_t node, const struct task *finished)
{
    on_free_slot(sim, NULL, node);
}

static void *create(struct sim *sim)
{
    struct sparrow *self = sim_new(sim, struct sparrow);
    self->probes_per_task = SIM_OPTIONS(sim, probe_options)->probes;
    self->scheduler_count = SIM_OPTIONS(sim, replication_options)->schedulers ?: 1;
    self->schedulers = sim_array(sim, struct rate_limiter, self->scheduler_count);
    for (uint32_t i = 0; i < self->scheduler_count; i++)
        self->schedulers[i] = rate_limiter_create(sim, DECISION_RATE);
    self->nodes = sim_array(sim, struct node, sim->nodes_max);
    self->shuffled = sim_array(sim, uint32_t, sim->nodes_max);
    for (uint32_t node = 0; node < sim->nodes_max; node++)
        self->shuffled[node] = node;
    self->probes = sim_counter(sim, "probes");
    self->empty_replies = sim_counter(sim, "empty_replies");
    return self;
}

static void destroy(struct sim *sim)
{
    struct sparrow *self = sim->state;
    for (uint32_t node = 0; node < sim->nodes_max; node++)
        fifo_free(&self->nodes[node].probes);
}

SCHEDULER(.name = "sparrow",
          .options = {&packet_rate_options, &replication_options, &probe_options}, .create = create,
          .destroy = destroy, .offer = offer, .next = next)
