/* Quincy: tasks are placed by min-cost flow. This file decides when to solve, and carries out the
 * solution. The graph is built in placement/quincy. */

#include <math.h>

#include "base/mem.h"
#include "base/number.h"
#include "sim/placement/quincy/backlog.h"
#include "sim/placement/quincy/costs.h"
#include "sim/placement/quincy/plan.h"

static bool set_weight(void *target, const char *value, struct error *error)
{
    return number_parse_real(value, target, error) &&
           (*(double *)target <= 1e6 || error_input(error, "it must be at most a million"));
}

static SIM_OPTION_GROUP(quincy_options, NULL,
                        SIM_OPTION(quincy_options, wait_cost, "wait-cost", "X",
                                   "to quincy, of a second's wait, in seconds of transfer (0.5)",
                                   "0.5", set_weight, .traits = SIM_IN_PLACE),
                        SIM_OPTION(quincy_options, kill_cost, "kill-cost", "X",
                                   "and of a second's lost work (default 1)", "1", set_weight,
                                   .traits = SIM_IN_PLACE));

struct quincy {
    struct quincy_settings settings; /* first */
    struct task_treap *backlog;
    bool has_changed; /* a task has come or ended since the last solution */
    int64_t alarm;    /* the earliest timer, if it is still to come */
    uint64_t *solves;
    uint64_t *moves;
};

static void *create(struct sim *sim)
{
    struct quincy *self = sim_new(sim, struct quincy);
    self->settings = (struct quincy_settings){*SIM_OPTIONS(sim, quincy_options),
                                              *SIM_OPTIONS(sim, fair_share_options)};
    self->solves = sim_counter(sim, "solves");
    self->moves = sim_counter(sim, "moves");
    return self;
}

static void destroy(struct sim *sim)
{
    struct quincy *self = sim->state;
    struct job *job = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link)
        task_treap_free(quincy_job(job)->waiters);
    task_treap_free(self->backlog);
}

static void offer(struct sim *sim, struct task *task)
{
    struct quincy *self = sim->state;
    quincy_backlog_add(sim, &self->backlog, task);
    self->has_changed = true;
}

static void next(struct sim *sim, uint32_t node, const struct task *finished)
{
    struct quincy *self = sim->state;
    self->has_changed = true;
}

static int oldest_first(const void *one, const void *other)
{
    const struct task *a = ((const struct quincy_choice *)one)->task;
    const struct task *b = ((const struct quincy_choice *)other)->task;
    return COMPARE(a->ready, b->ready) ?: COMPARE(a->number, b->number);
}

/* Kills the tasks that must leave their nodes, and keeps only the choices that start a task. */
static void kill_displaced(struct sim *sim, struct quincy_plan *plan)
{
    struct quincy *self = sim->state;
    uint32_t starts = 0;
    for (uint32_t i = 0; i < plan->choice_count; i++) {
        struct quincy_choice choice = plan->choices[i];
        if (choice.task->held && choice.task->node != choice.node) {
            sim_kill(sim, choice.task);
            quincy_backlog_add(sim, &self->backlog, choice.task);
            *self->moves += choice.node != QUINCY_UNSCHEDULED;
        }
        if (!choice.task->held && choice.node != QUINCY_UNSCHEDULED)
            plan->choices[starts++] = choice;
    }
    plan->choice_count = starts;
}

/* Returns whether all tasks started. Tasks that each fit a node may not fit it together. */
static bool carry_out(struct sim *sim, struct quincy_plan *plan)
{
    struct quincy *self = sim->state;
    kill_displaced(sim, plan);
    if (plan->choice_count)
        qsort(plan->choices, plan->choice_count, sizeof *plan->choices, oldest_first);
    uint32_t started = 0;
    for (uint32_t i = 0; i < plan->choice_count; i++) {
        struct quincy_choice choice = plan->choices[i];
        if (sim_fits(sim, choice.task, choice.node)) {
            quincy_backlog_remove(sim, &self->backlog, choice.task);
            sim_start(sim, choice.task, choice.node, sim->scenario->net_delay);
            started++;
        }
    }
    return started == plan->choice_count;
}

/* Solves until a whole plan could be carried out. Only the first round may kill, and each later one
 * starts at least one task, so the loop ends. Returns false if the solver fails. */
static bool solve_and_start(struct sim *sim, bool may_kill, bool is_eager)
{
    struct quincy *self = sim->state;
    for (;; may_kill = false) {
        AUTO(quincy_plan_free)
        struct quincy_plan plan = {
            .sim = sim, .backlog = self->backlog, .may_kill = may_kill, .is_eager = is_eager};
        if (!quincy_plan_make(&plan))
            return error_system(sim_fail(sim), "quincy's costs are too large to add up");
        *self->solves += plan.solves;
        if (carry_out(sim, &plan))
            return true;
    }
}

/* Returns how long it is until some task's wait costs as much as a free slot would, or infinity. */
static double time_until_worth_starting(const struct sim *sim)
{
    const struct quincy *self = sim->state;
    double gain = -INFINITY;
    AUTO(aggregators_free) struct aggregators aggregators = {0};
    aggregators_build(&aggregators, sim, false);
    for (uint32_t i = 0; i < aggregators.count; i++) {
        const struct task_treap_item *first =
            task_treap_first(self->backlog, aggregators.all[i].place, aggregators.all[i].room);
        if (first)
            gain = fmax(gain, quincy_gain(sim, first));
    }
    double wait_cost = self->settings.costs.wait_cost;
    return wait_cost > 0 ? -gain / wait_cost : INFINITY;
}

static void on_timer(struct sim *sim, void *item, uint32_t number)
{
    const struct quincy *self = sim->state;
    if (sim->now == self->alarm)
        sim_reconsider(sim);
}

/* Returns false if time alone will never start a task. */
static bool set_alarm(struct sim *sim)
{
    struct quincy *self = sim->state;
    double period = (double)(SIM_OPTIONS(sim, epoch_options)->epoch ?: 1);
    double delay = fmax(ceil(time_until_worth_starting(sim) / period), 1) * period;
    if (delay >= (double)(TRACE_TIME_MAX - sim->now) / 2)
        return false;
    int64_t alarm = sim->now + (int64_t)delay;
    if (self->alarm <= sim->now || alarm < self->alarm) {
        self->alarm = alarm;
        sim_after(sim, alarm - sim->now, on_timer, NULL, 0);
    }
    return true;
}

/* Kills are considered only after a task has come or ended, so they cannot go on for ever. */
static void decide(struct sim *sim)
{
    struct quincy *self = sim->state;
    bool may_kill =
        self->settings.sharing.preempt && self->has_changed && sim->free_slots < sim->slots;
    self->has_changed = false;
    if (!may_kill && !(sim->waiting && sim->free_slots))
        return;
    if (!solve_and_start(sim, may_kill, sim->is_snapshot) || sim->is_snapshot)
        return;
    /* In an idle cluster, no better node will come free. */
    if (sim->waiting && sim->free_slots && !set_alarm(sim) && sim->free_slots == sim->slots)
        solve_and_start(sim, false, true);
}

/* Without scratch_size, returning each graph's pages to the kernel would take a third of a run. */
SCHEDULER(.name = "quincy", .options = {&fair_share_options, &epoch_options, &quincy_options},
          .create = create, .destroy = destroy, .offer = offer, .next = next, .decide = decide,
          .job_size = sizeof(struct quincy_job), .scratch_size = 32 << 20)
