/* Quincy's baseline: a free slot takes a task from its node's queue, or else its rack's, or else
 * the cluster's. Jobs may be blocked at their fair share, and those above it may lose tasks. */

#include <sys/param.h>

#include "base/mem.h"
#include "sim/placement/usher.h"

struct greedy {
    struct usher usher; /* first */
    bool is_fair;

    /* Of the round in hand. */
    enum distance reach;
    uint64_t limit; /* a job that runs so many is blocked */
};

static void *create(struct sim *sim)
{
    struct greedy *self = mem_new(struct greedy);
    /* Without blocking, a job would win back each slot that was taken from it. */
    self->is_fair = sim->scenario->fair || sim->scenario->preempt;
    usher_start(&self->usher, sim, self->is_fair);
    return self;
}

static struct task *task_of_poorest(const struct sim *sim, uint32_t node)
{
    const struct greedy *self = sim->state;
    uint64_t tries = lanes_lookahead(sim);
    for (const struct league_entry *at = league_first(&self->usher.waiters);
         at && at->running < self->limit && tries--; at = league_next(at)) {
        struct task *task = lanes_of_job(self->usher.lanes, at->job, node, DISTANCE_REMOTE);
        if (task)
            return task;
    }
    return NULL;
}

static bool ask(struct sim *sim, uint32_t node)
{
    const struct greedy *self = sim->state;
    struct task *task = self->is_fair && self->reach == DISTANCE_REMOTE
                            ? task_of_poorest(sim, node)
                            : lanes_first(self->usher.lanes, node, self->reach, self->limit);
    if (task)
        usher_run(sim, task, node);
    return task != NULL;
}

static bool may_start_any(const struct greedy *self)
{
    const struct league_entry *poorest = league_first(&self->usher.waiters);
    return poorest && poorest->running < self->limit && vacancies_count(self->usher.vacancies);
}

static void place_fresh(struct sim *sim)
{
    const struct greedy *self = sim->state;
    for (size_t i = 0; i < self->usher.fresh.count && may_start_any(self); i++) {
        struct task *task = fifo_at(&self->usher.fresh, struct task *, i);
        if (task->held || task->owner->running >= self->limit)
            continue;
        uint32_t node = vacancies_find(self->usher.vacancies, task, self->reach);
        if (node != VACANCIES_NONE)
            usher_run(sim, task, node);
    }
}

/* An old task and an old vacancy have met before, so only pairs with something new are tried. */
static void match(struct sim *sim, uint64_t limit)
{
    struct greedy *self = sim->state;
    self->limit = limit;
    for (self->reach = DISTANCE_NODE; self->reach <= DISTANCE_REMOTE && may_start_any(self);
         self->reach++) {
        usher_ask_freed(sim, ask);
        place_fresh(sim);
    }
}

static bool fits_instead(const struct sim *sim, const struct task *task, const struct task *other)
{
    double more = sim_memory(sim, task) - sim_memory(sim, other);
    return more <= 0 ||
           sim->node_states[other->node].memory + more <= site_node(sim->site, other->node)->memory;
}

/* The newest task of `rich` whose end makes room for `task`. Its oldest is spared, so that every
 * job gets on. */
static struct task *victim_for(const struct sim *sim, const struct job *rich,
                               const struct task *task)
{
    uint64_t tries = MIN(LANES_LOOKAHEAD, rich->running - 1);
    for (struct task *at = TAILQ_LAST(&rich->runners, task_list); tries--;
         at = TAILQ_PREV(at, task_list, link))
        if (fits_instead(sim, task, at))
            return at;
    return NULL;
}

/* Moves one slot from the job with the most to one that is short. The two must differ by at least
 * 2, so that each move leaves the jobs more even, and none is ever undone by another. */
static bool preempt(struct sim *sim, uint64_t level)
{
    const struct greedy *self = sim->state;
    const struct league_entry *rich = league_last(&self->usher.runners);
    if (!rich || rich->running <= level)
        return false;
    uint64_t tries = LANES_LOOKAHEAD;
    for (const struct league_entry *poor = league_first(&self->usher.waiters);
         poor && poor->running <= level && poor->running + 2 <= rich->running && tries--;
         poor = league_next(poor)) {
        struct task *task = TAILQ_FIRST(&poor->job->waiters);
        struct task *victim = victim_for(sim, rich->job, task);
        if (!victim)
            continue;
        uint32_t node = victim->node;
        usher_kill(sim, victim);
        usher_run(sim,
                     lanes_of_job(self->usher.lanes, poor->job, node, DISTANCE_NODE)
                         ?: lanes_of_job(self->usher.lanes, poor->job, node, DISTANCE_RACK)
                            ?: task,
                     node);
        return true;
    }
    return false;
}

static void decide(struct sim *sim)
{
    struct greedy *self = sim->state;
    usher_open(sim);
    uint64_t level = shares_gauge_level(&self->usher.shares, sim->slots - self->usher.slots_asleep);
    if (self->is_fair) {
        match(sim, level);
        match(sim, level + 1); /* the slots that do not divide */
    }
    match(sim, UINT64_MAX);
    usher_close(sim);
    /* A victim may fit elsewhere, or leave more memory than its successor takes. */
    while (sim->scenario->preempt && preempt(sim, level))
        sim_reconsider(sim);
}

SCHEDULER(.name = "greedy", .abilities = CAN_SHARE, .create = create, .destroy = usher_destroy,
          .offer = usher_offer, .next = usher_next, .decide = decide,
          .job_size = sizeof(struct usher_job))
