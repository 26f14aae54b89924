/* Quincy's baseline: a free slot takes a task from its node's queue, or else its rack's, or else
 * the cluster's. Jobs may be blocked at their fair share, and those above it may lose tasks. */

#include <sys/param.h>

#include "sim/placement/shared_options.h"
#include "sim/placement/slot_scheduler.h"

struct greedy {
    struct slot_scheduler slots; /* first */
    bool is_fair;
    bool preempts;

    /* These hold during one round of matching. */
    enum distance reach;
    uint64_t limit; /* a job that runs this many tasks is blocked */
};

static void *create(struct sim *sim)
{
    struct greedy *self = sim_new(sim, struct greedy);
    self->preempts = SIM_OPTIONS(sim, fair_share_options)->preempt;
    /* Without blocking, a job would win back each slot that was taken from it. */
    self->is_fair = self->preempts || SIM_OPTIONS(sim, fair_share_options)->fair;
    slot_scheduler_start(&self->slots, sim, self->is_fair);
    return self;
}

static struct task *task_of_smallest_job(const struct sim *sim, uint32_t node)
{
    const struct greedy *self = sim->state;
    uint64_t tries = locality_queues_lookahead(sim);
    for (const struct fair_queue_entry *at = fair_queue_first(&self->slots.waiters);
         at && at->running < self->limit && tries--; at = fair_queue_next(at)) {
        struct task *task =
            locality_queues_of_job(self->slots.queues, at->job, node, DISTANCE_REMOTE);
        if (task)
            return task;
    }
    return NULL;
}

static bool ask(struct sim *sim, uint32_t node)
{
    const struct greedy *self = sim->state;
    struct task *task =
        self->is_fair && self->reach == DISTANCE_REMOTE
            ? task_of_smallest_job(sim, node)
            : locality_queues_first(self->slots.queues, node, self->reach, self->limit);
    if (task)
        slot_scheduler_run(sim, task, node);
    return task != NULL;
}

static bool may_start_any(const struct greedy *self)
{
    const struct fair_queue_entry *first = fair_queue_first(&self->slots.waiters);
    return first && first->running < self->limit && self->slots.free_nodes.count;
}

static void place_arrivals(struct sim *sim)
{
    const struct greedy *self = sim->state;
    for (size_t i = 0; i < self->slots.arrivals.count && may_start_any(self); i++) {
        struct task *task = fifo_at(&self->slots.arrivals, struct task *, i);
        if (task->held || task->owner->running >= self->limit)
            continue;
        uint32_t node = free_nodes_find(&self->slots.free_nodes, task, self->reach);
        if (node != FREE_NODES_NONE)
            slot_scheduler_run(sim, task, node);
    }
}

/* Old tasks have already been tried on old free slots, so only pairs with a new one are tried. */
static void match(struct sim *sim, uint64_t limit)
{
    struct greedy *self = sim->state;
    self->limit = limit;
    for (self->reach = DISTANCE_NODE; self->reach <= DISTANCE_REMOTE && may_start_any(self);
         self->reach++) {
        slot_scheduler_ask_freed(sim, ask);
        place_arrivals(sim);
    }
}

static bool fits_instead(const struct sim *sim, const struct task *task, const struct task *other)
{
    return resources_fit(sim_slot_need(sim, task),
                         resources_add(sim_room(sim, other->node), 1, sim_slot_need(sim, other)));
}

/* Returns the newest task of `donor` whose end makes room for `task`, or NULL. The job's oldest
 * task is spared, so that every job makes progress. */
static struct task *victim_for(const struct sim *sim, const struct job *donor,
                               const struct task *task)
{
    uint64_t tries = MIN(LOCALITY_QUEUES_LOOKAHEAD, donor->running - 1);
    for (struct task *at = TAILQ_LAST(&donor->runners, task_list); tries--;
         at = TAILQ_PREV(at, task_list, link))
        if (fits_instead(sim, task, at))
            return at;
    return NULL;
}

/* Moves one slot from the job that runs the most to one below its share, and returns whether it
 * did. The two must differ by at least 2, so that each move evens them out and is never undone. */
static bool preempt(struct sim *sim, uint64_t level)
{
    const struct greedy *self = sim->state;
    const struct fair_queue_entry *donor = fair_queue_last(&self->slots.runners);
    if (!donor || donor->running <= level)
        return false;
    uint64_t tries = LOCALITY_QUEUES_LOOKAHEAD;
    for (const struct fair_queue_entry *receiver = fair_queue_first(&self->slots.waiters);
         receiver && receiver->running <= level && receiver->running + 2 <= donor->running &&
         tries--;
         receiver = fair_queue_next(receiver)) {
        struct task *task = TAILQ_FIRST(&receiver->job->waiters);
        struct task *victim = victim_for(sim, donor->job, task);
        if (!victim)
            continue;
        uint32_t node = victim->node;
        slot_scheduler_kill(sim, victim);
        struct task *near = NULL;
        for (enum distance reach = DISTANCE_NODE; !near && reach <= DISTANCE_RACK; reach++)
            near = locality_queues_of_job(self->slots.queues, receiver->job, node, reach);
        slot_scheduler_run(sim, near ?: task, node);
        return true;
    }
    return false;
}

static void decide(struct sim *sim)
{
    struct greedy *self = sim->state;
    slot_scheduler_begin_round(sim);
    uint64_t level = shares_level(&self->slots.demands, sim->slots - self->slots.slots_asleep);
    if (self->is_fair) {
        match(sim, level);
        match(sim, level + 1); /* the spare slots */
    }
    match(sim, UINT64_MAX);
    slot_scheduler_end_round(sim);
    /* Decide again, since a victim may fit elsewhere, or free more memory than is taken. */
    while (self->preempts && preempt(sim, level))
        sim_reconsider(sim);
}

SCHEDULER(.name = "greedy", .options = {&fair_share_options}, .create = create,
          .destroy = slot_scheduler_destroy, .offer = slot_scheduler_offer,
          .next = slot_scheduler_next, .decide = decide,
          .job_size = sizeof(struct slot_scheduler_job))
