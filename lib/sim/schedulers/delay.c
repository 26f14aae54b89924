/* Delay scheduling: a slot is offered first to the jobs that run the fewest tasks. A job declines a
 * slot that is far from its data, until it has been skipped often enough. */

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/heap.h"
#include "base/mem.h"
#include "sim/placement/replicas.h"
#include "sim/placement/shared_options.h"
#include "sim/placement/slot_scheduler.h"

/* Heartbeats per typical run time. More would use up a job's skips before a slot comes free. */
enum { HEARTBEATS_PER_TASK = 4 };

/* Each is 0 for a default that follows the size of the cluster. */
struct delay_options {
    uint32_t node_skips;
    uint32_t rack_skips;
};

static SIM_OPTION_GROUP(delay_options, NULL,
                        SIM_OPTION(delay_options, node_skips, "node-skips", "N",
                                   "delay's skips before a job takes its rack"),
                        SIM_OPTION(delay_options, rack_skips, "rack-skips", "N",
                                   "and further ones before it takes any node"));

struct delay_job {
    struct slot_scheduler_job slots; /* first */
    uint32_t skips;                  /* task->scratch is this count when the task came */
    struct task *untried;            /* in a snapshot, the next task to try */
};

struct delay {
    struct slot_scheduler slots; /* first */
    struct delay_options options;
    int64_t epoch; /* or 0 */
    uint64_t *skips;

    int64_t heartbeat_due; /* or NEVER */
    bool has_skipped;      /* since the last heartbeat began */
    double log_sum;        /* of the run times above 0 */
    uint64_t log_count;
};

static struct delay_job *own(struct job *job)
{
    return (struct delay_job *)job->own;
}

static void *create(struct sim *sim)
{
    struct delay *self = sim_new(sim, struct delay);
    slot_scheduler_start(&self->slots, sim, true);
    self->options = *SIM_OPTIONS(sim, delay_options);
    self->epoch = SIM_OPTIONS(sim, epoch_options)->epoch;
    self->skips = sim_counter(sim, "skips");
    self->heartbeat_due = NEVER;
    return self;
}

static void offer(struct sim *sim, struct task *task)
{
    struct delay *self = sim->state;
    task->scratch = own(task->owner)->skips;
    if (task->duration) {
        self->log_sum += log((double)task->duration);
        self->log_count++;
    }
    slot_scheduler_offer(sim, task);
}

/* Returns how far from its data the task is now willing to run. The default is 2N skips on N nodes,
 * since that many random offers miss all of three replicas with a chance of only e^-6. */
static enum distance reach_of(const struct sim *sim, const struct task *task)
{
    const struct delay *self = sim->state;
    uint32_t skips = own(task->owner)->skips - task->scratch;
    uint32_t for_node = self->options.node_skips ?: 2 * sim->nodes;
    uint32_t for_rack = self->options.rack_skips ?: sim->nodes;
    return skips < for_node              ? DISTANCE_NODE
           : skips - for_node < for_rack ? DISTANCE_RACK
                                         : DISTANCE_REMOTE;
}

/* Starts a task away from its data, on `node`. But it prefers a free node within `nearer`, which
 * may be about to ask for a task at this same instant. */
static void start_nonlocal(struct sim *sim, struct task *task, uint32_t node, enum distance nearer)
{
    const struct delay *self = sim->state;
    uint32_t better = free_nodes_find(&self->slots.free_nodes, task, nearer);
    slot_scheduler_run(sim, task, better == FREE_NODES_NONE ? node : better);
}

/* Returns whether the job started a task. `oldest` is its first task that fits the node, and so the
 * one that has been skipped most. */
static bool accept_slot(struct sim *sim, struct task *oldest, uint32_t node)
{
    const struct delay *self = sim->state;
    const struct locality_queues *queues = self->slots.queues;
    struct task *task =
        locality_queues_of_job(queues, oldest->owner, node, DISTANCE_NODE)
            ?: locality_queues_of_job(queues, oldest->owner, node, DISTANCE_NO_DATA);
    if (task) {
        slot_scheduler_run(sim, task, node);
        return true;
    }
    enum distance reach = reach_of(sim, oldest);
    if (reach == DISTANCE_NODE)
        return false;
    task = locality_queues_of_job(queues, oldest->owner, node, DISTANCE_RACK);
    if (task && reach_of(sim, task) != DISTANCE_NODE)
        start_nonlocal(sim, task, node, DISTANCE_NODE);
    else if (reach == DISTANCE_REMOTE)
        start_nonlocal(sim, oldest, node, DISTANCE_RACK);
    else
        return false;
    return true;
}

static bool offer_slot(struct sim *sim, uint32_t node, bool counts)
{
    struct delay *self = sim->state;
    uint64_t tries = locality_queues_lookahead(sim);
    for (const struct fair_queue_entry *at = fair_queue_first(&self->slots.waiters); at && tries;
         at = fair_queue_next(at)) {
        struct task *oldest =
            locality_queues_of_job(self->slots.queues, at->job, node, DISTANCE_REMOTE);
        if (!oldest) {
            tries--;
        } else if (accept_slot(sim, oldest, node)) {
            return true;
        } else if (counts) {
            own(at->job)->skips++;
            ++*self->skips;
            self->has_skipped = true;
        }
    }
    return false;
}

static bool ask(struct sim *sim, uint32_t node)
{
    return offer_slot(sim, node, true);
}

/* Offers the idle nodes that suit a new task at once, without waiting for their heartbeat. This
 * counts as no skip, or else skips would mount faster the more tasks arrive. */
static void offer_idle_nodes(struct sim *sim, const struct task *task)
{
    const struct delay *self = sim->state;
    enum distance reach = replicas_count(task) ? DISTANCE_NODE : DISTANCE_REMOTE;
    while (!task->held) {
        uint32_t node = free_nodes_find(&self->slots.free_nodes, task, reach);
        if (node == FREE_NODES_NONE || !offer_slot(sim, node, false))
            return;
    }
}

/* Returns the heartbeat's period. The default follows the geometric mean of the run times, so that
 * a few long tasks do not make all the short ones wait. */
static int64_t epoch(const struct sim *sim)
{
    const struct delay *self = sim->state;
    if (self->epoch)
        return self->epoch;
    double typical = self->log_count ? exp(self->log_sum / (double)self->log_count) : MILLISECOND;
    return MAX(llround(typical / HEARTBEATS_PER_TASK), 1);
}

static sim_handler heartbeat;

static void plan_heartbeat(struct sim *sim)
{
    struct delay *self = sim->state;
    if (!sim->waiting || !self->slots.free_nodes.count)
        return;
    int64_t period = MIN(epoch(sim), TRACE_TIME_MAX);
    /* The default period shrinks when short tasks follow long ones, so reschedule if it has. */
    if (self->heartbeat_due == NEVER || period < (self->heartbeat_due - sim->now) / 2) {
        self->heartbeat_due = sim->now + period;
        sim_after(sim, period, heartbeat, NULL, 0);
    }
}

/* Heartbeats stop once one skips no job. What still waits then fits nowhere until a task ends. */
static void heartbeat(struct sim *sim, void *item, uint32_t number)
{
    struct delay *self = sim->state;
    if (sim->now != self->heartbeat_due)
        return;
    self->heartbeat_due = NEVER;
    self->has_skipped = false;
    slot_scheduler_ask_all(sim, ask);
    if (self->has_skipped)
        plan_heartbeat(sim);
}

/* Starts the job's next task that has a node within `reach`, and returns whether there was one.
 * Room only shrinks, so a task that has none is not tried again. */
static bool place_next(struct sim *sim, struct job *job, enum distance reach)
{
    const struct delay *self = sim->state;
    for (struct task *task; self->slots.free_nodes.count && (task = own(job)->untried);) {
        own(job)->untried = TAILQ_NEXT(task, link);
        uint32_t node = free_nodes_find(&self->slots.free_nodes, task, reach);
        if (node != FREE_NODES_NONE) {
            slot_scheduler_run(sim, task, node);
            return true;
        }
    }
    return false;
}

static void take_turn(struct heap *turns, struct job *job)
{
    heap_push(turns, (int64_t)(job->running << 32 | job->number), job);
}

/* Jobs take turns, those that run the fewest tasks first, and of equals the oldest. */
static void place_within(struct sim *sim, enum distance reach)
{
    AUTO(heap_free) struct heap turns = {0};
    struct job *job = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link) {
        own(job)->untried = TAILQ_FIRST(&job->waiters);
        take_turn(&turns, job);
    }
    while (turns.count) {
        job = heap_pop(&turns);
        if (place_next(sim, job, reach))
            take_turn(&turns, job);
    }
}

static void decide(struct sim *sim)
{
    struct delay *self = sim->state;
    slot_scheduler_begin_round(sim);
    if (sim->is_snapshot) {
        /* No better slot will come, so all jobs run out of skips together. */
        for (enum distance reach = DISTANCE_NODE; reach <= DISTANCE_REMOTE; reach++)
            place_within(sim, reach);
    } else {
        slot_scheduler_ask_freed(sim, ask);
        for (size_t i = 0; i < self->slots.arrivals.count; i++)
            offer_idle_nodes(sim, fifo_at(&self->slots.arrivals, struct task *, i));
        plan_heartbeat(sim);
    }
    slot_scheduler_end_round(sim);
}

SCHEDULER(.name = "delay", .options = {&delay_options, &epoch_options}, .create = create,
          .destroy = slot_scheduler_destroy, .offer = offer, .next = slot_scheduler_next,
          .decide = decide, .job_size = sizeof(struct delay_job))
