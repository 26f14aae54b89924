/* R2P2: join the bounded shortest queue. The switch counts each executor's tasks. One pass looks
 * for the first executor with no task, the next for the first with one, and so on up to the bound.
 * If all are full, the task recirculates until one has room. */

#include <sys/param.h>

#include "base/fifo.h"
#include "base/tournament.h"
#include "sim/placement/rate_limiter.h"

struct r2p2_options {
    uint16_t queue_depth;
};

static SIM_OPTION_GROUP(r2p2_options, NULL,
                        SIM_OPTION(r2p2_options, queue_depth, "queue-depth", "N",
                                   "tasks that an r2p2 executor holds (default 3)", "3"));

struct executor {
    struct fifo tasks;
    uint32_t node;
    bool busy;
};

struct r2p2 {
    struct rate_limiter limiter;
    uint16_t queue_depth;
    int64_t pass_time;
    struct tournament counts;
    struct executor *executors; /* one for each slot */
    uint32_t *next_executor;    /* by node: the executor that its next new slot becomes */
    struct fifo recirculating;
    uint64_t *recirculations;
};

/* Starts the executor's next task, if it is idle. task->scratch records the executor. */
static void run_next(struct sim *sim, uint32_t number)
{
    struct executor *executor = &((struct r2p2 *)sim->state)->executors[number];
    if (executor->busy || !executor->tasks.count)
        return;
    struct task *task = fifo_pop(&executor->tasks, struct task *);
    task->scratch = number;
    executor->busy = sim_start(sim, task, executor->node, 0);
}

static void on_delivery(struct sim *sim, void *item, uint32_t number)
{
    struct r2p2 *self = sim->state;
    struct task *task = item;
    task->queued = sim->now;
    fifo_push(&self->executors[number].tasks, struct task *, task);
    run_next(sim, number);
}

/* Until it is delivered, a task's `queued` is when it reached the switch. */
static void forward(struct sim *sim)
{
    struct r2p2 *self = sim->state;

    while (self->recirculating.count && tournament_first_key(&self->counts) < self->queue_depth) {
        struct task *task = fifo_pop(&self->recirculating, struct task *);
        uint32_t executor = tournament_first(&self->counts);
        int64_t passes = tournament_first_key(&self->counts);
        uint64_t rounds = (uint64_t)((sim->now - task->queued) / self->pass_time + passes);
        *self->recirculations += MIN(rounds, INT64_MAX - *self->recirculations);
        tournament_set(&self->counts, executor, passes + 1);
        sim_after(sim,
                  rate_limiter_take(&self->limiter, sim->now, 1 + (uint64_t)passes) +
                      passes * self->pass_time + sim->scenario->net_delay,
                  on_delivery, task, executor);
    }
}

static void on_task(struct sim *sim, void *item, uint32_t number)
{
    struct task *task = item;
    task->queued = sim->now;
    fifo_push(&((struct r2p2 *)sim->state)->recirculating, struct task *, task);
    forward(sim);
}

static void on_feedback(struct sim *sim, void *item, uint32_t executor)
{
    struct r2p2 *self = sim->state;
    tournament_set(&self->counts, executor, tournament_key(&self->counts, executor) - 1);
    forward(sim);
}

static void offer(struct sim *sim, struct task *task)
{
    sim_send(sim, on_task, task, 0);
}

static void next(struct sim *sim, uint32_t node, const struct task *finished)
{
    struct r2p2 *self = sim->state;
    if (finished) {
        self->executors[finished->scratch].busy = false;
        sim_send(sim, on_feedback, NULL, finished->scratch);
        run_next(sim, finished->scratch);
    } else {
        uint32_t executor = self->next_executor[node]++;
        self->executors[executor].node = node;
        tournament_set(&self->counts, executor, 1);
        on_feedback(sim, NULL, executor);
    }
}

static void *create(struct sim *sim)
{
    struct r2p2 *self = sim_new(sim, struct r2p2);
    self->limiter = rate_limiter_create(sim, RATE_LIMITER_SWITCH_RATE);
    self->queue_depth = SIM_OPTIONS(sim, r2p2_options)->queue_depth;
    self->pass_time = SIM_OPTIONS(sim, recirculation_options)->pass_time;
    self->next_executor = sim_array(sim, uint32_t, sim->nodes_max);
    for (uint32_t node = 1; node < sim->nodes_max; node++)
        self->next_executor[node] = self->next_executor[node - 1] + sim_slots(sim, node - 1);
    self->counts = tournament_create((uint32_t)sim->cluster->slots);
    self->executors = sim_array(sim, struct executor, self->counts.count);
    self->recirculations = sim_counter(sim, "recirculations");
    return self;
}

static void destroy(struct sim *sim)
{
    struct r2p2 *self = sim->state;
    for (uint32_t i = 0; i < self->counts.count; i++)
        fifo_free(&self->executors[i].tasks);
    fifo_free(&self->recirculating);
    tournament_free(&self->counts);
}

SCHEDULER(.name = "r2p2", .options = {&packet_rate_options, &recirculation_options, &r2p2_options},
          .create = create, .destroy = destroy, .offer = offer, .next = next)
