/* Chooses the tasks that enter the graph, so that its size does not grow with the backlog. Each
 * aggregator gets only the first few tasks that wait at its place. If one of them stays
 * unscheduled, the tasks behind it, which gain less, could do no better. The solution is then
 * optimal for the whole backlog. Otherwise the graph is solved again with more tasks.
 *
 * Likewise, a large job that has its share enters only a proxy: a task that costs nothing on any
 * node. Only if the proxy is placed is the graph solved again with the job's real tasks. */
#include "sim/placement/quincy/plan.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "sim/placement/quincy/costs.h"
#include "sim/placement/quincy/flow.h"
#include "sim/placement/quincy/running_jobs.h"
#include "sim/placement/shares.h"

/* A job gets a proxy only if it has a waiting task for every this many nodes, and so has data on
 * most nodes. A smaller job's proxy is placed too often, at the cost of a solve each time. */
enum { NODES_PER_WAITER = 3 };

/* The range of `listed` that a scan filled, if it stopped at its limit. */
struct truncated_scan {
    size_t first;
    size_t end;
};

struct runner {
    struct task *task;
    double gain;
};

struct candidates {
    struct quincy_plan *plan;
    struct job **owed; /* the jobs that must run some of their tasks in the graph */
    size_t owed_count;
    struct runner *runners; /* that may be killed */
    size_t runner_count;
    /* An aggregator gets this many tasks, and as many again for each of its free slots. */
    uint64_t depth;

    uint32_t *listed; /* the choices that the scans found, scan after scan */
    size_t listed_count;
    struct truncated_scan *truncated;
    size_t truncated_count;
};

/* A scan of the tasks that wait at one aggregator's place, the best first. */
struct scan {
    struct candidates *list;
    uint32_t aggregator;
    uint64_t wanted;
    bool takes_any; /* it also takes tasks that would cost more to run than to leave waiting */
};

/* While a task is in the graph, its `scratch` is one more than the number of its choice. */
static uint32_t choice_of(struct quincy_plan *plan, struct task *task)
{
    if (!task->scratch) {
        *mem_append(plan->choices, plan->choice_count) =
            (struct quincy_choice){task, QUINCY_UNSCHEDULED, false};
        task->scratch = plan->choice_count;
    }
    return task->scratch - 1;
}

static void add_task_arc(struct quincy_plan *plan, uint32_t choice, uint32_t aggregator)
{
    *mem_append(plan->task_arcs, plan->task_arc_count) =
        (struct quincy_task_arc){choice, aggregator};
}

static bool take(void *context, const struct task_treap_item *item)
{
    struct scan *scan = context;
    struct candidates *list = scan->list;
    struct quincy_plan *plan = list->plan;
    if (!scan->takes_any && quincy_gain(plan->sim, item) < 0)
        return false;
    uint32_t choice = choice_of(plan, item->task);
    *mem_append(list->listed, list->listed_count) = choice;
    /* A task that fits a smaller aggregator already has an arc to that one. */
    if (!aggregators_has_smaller(&plan->aggregators, scan->aggregator) ||
        item->memory > plan->aggregators.all[scan->aggregator - 1].room)
        add_task_arc(plan, choice, scan->aggregator);
    return --scan->wanted > 0;
}

static void scan_place(struct candidates *list, const struct task_treap *treap, uint32_t aggregator,
                       bool takes_any)
{
    const struct aggregator *at = &list->plan->aggregators.all[aggregator];
    struct scan scan = {list, aggregator, ((uint64_t)at->free + 1) * list->depth, takes_any};
    size_t first = list->listed_count;
    task_treap_visit(treap, at->place, at->room, take, &scan);
    if (scan.wanted)
        list->listed_count = first;
    else
        *mem_append(list->truncated, list->truncated_count) =
            (struct truncated_scan){first, list->listed_count};
}

/* Scans the places that have both an aggregator and a waiting task. */
static void list_waiters(struct candidates *list, const struct task_treap *treap, bool takes_any)
{
    const struct aggregators *aggregators = &list->plan->aggregators;
    for (uint32_t aggregator = 0; aggregator < aggregators->count;) {
        uint32_t place = task_treap_next_place(treap, aggregators->all[aggregator].place);
        if (place == aggregators->all[aggregator].place)
            scan_place(list, treap, aggregator++, takes_any);
        else
            aggregator = place == UINT32_MAX ? aggregators->count : aggregators->first[place];
    }
}

static void list_job(struct candidates *list, struct job *job)
{
    struct quincy_plan *plan = list->plan;
    if (!quincy_job(job)->has_proxy) {
        list_waiters(list, quincy_job(job)->waiters, true);
        return;
    }
    add_task_arc(plan, plan->choice_count,
                 plan->aggregators.first[quincy_cluster_place(plan->sim)]);
    *mem_append(plan->choices, plan->choice_count) =
        (struct quincy_choice){quincy_oldest(plan->sim, job), QUINCY_UNSCHEDULED, true};
}

static void list_runner(struct quincy_plan *plan, struct task *task)
{
    const struct sim *sim = plan->sim;
    uint32_t choice = choice_of(plan, task);
    for (uint32_t i = 0; i < quincy_place_count(task); i++) {
        uint32_t place = quincy_place(sim, task, i);
        uint32_t aggregator =
            aggregators_find(&plan->aggregators, place, sim_slot_need(sim, task).memory);
        if (aggregator != AGGREGATORS_NONE && place != task->node)
            add_task_arc(plan, choice, aggregator);
    }
}

/* Returns the most that a running task saves by leaving its node, which is usually negative. */
static double gain_of_leaving(const struct sim *sim, const struct task *task)
{
    return quincy_data_cost(sim, task, task->distance) - quincy_kill_cost(sim, task);
}

/* Leaves a running task out if killing it costs more than all the others together could gain. */
static void list_runners(struct candidates *list)
{
    struct quincy_plan *plan = list->plan;
    const struct sim *sim = plan->sim;
    double most_gain = list->owed_count || plan->is_eager ? INFINITY : 0;
    for (uint32_t i = 0; i < plan->choice_count; i++)
        most_gain += quincy_wait_cost(sim, plan->choices[i].task);
    for (size_t i = 0; i < list->runner_count; i++)
        most_gain += MAX(list->runners[i].gain, 0);
    for (size_t i = 0; i < list->runner_count; i++)
        if (most_gain + list->runners[i].gain > 0)
            list_runner(plan, list->runners[i].task);
}

static void find_runners(struct candidates *list)
{
    const struct sim *sim = list->plan->sim;
    for (struct running_jobs running = {.sim = sim}; running_jobs_next(&running);) {
        struct task *task = NULL;
        TAILQ_FOREACH (task, &running.job->runners, link)
            *mem_append(list->runners, list->runner_count) =
                (struct runner){task, gain_of_leaving(sim, task)};
    }
}

/* With more jobs than slots, no share is above one, which saves the passes over a long backlog. */
static struct shares divide(const struct sim *sim, uint64_t slots)
{
    if (sim->job_count <= slots)
        return shares_divide(sim, slots);
    struct shares shares = {.spare = slots};
    for (struct running_jobs running = {.sim = sim}; running_jobs_next(&running);)
        shares.ahead++;
    return shares;
}

/* Shares apply only if the tasks would fill the cluster. Until then no job keeps another out. */
static void find_owed(struct candidates *list)
{
    const struct quincy_plan *plan = list->plan;
    const struct sim *sim = plan->sim;
    const struct aggregators *aggregators = &plan->aggregators;
    uint64_t free_slots = aggregators->all[aggregators->first[quincy_cluster_place(sim)]].free;
    if (!quincy_settings(sim)->sharing.fair || sim->waiting < free_slots)
        return;
    uint64_t left = sim->slots - sim->free_slots + free_slots;
    struct shares shares = divide(sim, left);
    for (struct job *job = TAILQ_FIRST(&sim->jobs); job && left; job = TAILQ_NEXT(job, link)) {
        uint64_t share = shares_take(&shares, job);
        uint64_t kept = plan->may_kill ? 0 : job->running;
        left -= share;
        if (share > kept) {
            quincy_job(job)->owed = (uint32_t)(share - kept);
            quincy_job(job)->has_proxy =
                job->running >= share && job->waiting > sim->nodes / NODES_PER_WAITER;
            list->owed = mem_grow(list->owed, list->owed_count, sizeof(struct job *));
            list->owed[list->owed_count++] = job;
        }
    }
}

static void list_all(struct candidates *list)
{
    struct quincy_plan *plan = list->plan;
    plan->choice_count = 0;
    plan->task_arc_count = list->listed_count = list->truncated_count = 0;
    list_waiters(list, plan->backlog, plan->is_eager);
    for (size_t i = 0; i < list->owed_count; i++)
        list_job(list, list->owed[i]);
    list_runners(list);
    for (uint32_t i = 0; i < plan->choice_count; i++)
        plan->choices[i].task->scratch = 0;
}

/* Returns whether every scan that stopped at its limit has a task that stayed unscheduled. */
static bool is_deep_enough(const struct candidates *list)
{
    for (size_t k = 0; k < list->truncated_count; k++) {
        const struct truncated_scan *scan = &list->truncated[k];
        size_t i = scan->first;
        while (i < scan->end && list->plan->choices[list->listed[i]].node != QUINCY_UNSCHEDULED)
            i++;
        if (i == scan->end)
            return false;
    }
    return true;
}

/* Makes each job whose proxy was placed enter its real tasks. Returns whether there was one. */
static bool expand_proxies(const struct quincy_plan *plan)
{
    bool any = false;
    for (uint32_t i = 0; i < plan->choice_count; i++) {
        const struct quincy_choice *choice = &plan->choices[i];
        if (choice->is_proxy && choice->node != QUINCY_UNSCHEDULED) {
            quincy_job(choice->task->owner)->has_proxy = false;
            any = true;
        }
    }
    return any;
}

static bool solve_until_optimal(struct candidates *list)
{
    for (;;) {
        list_all(list);
        if (!list->plan->choice_count)
            return true;
        list->plan->solves++;
        if (!quincy_flow_solve(list->plan))
            return false;
        bool expanded = expand_proxies(list->plan);
        if (!is_deep_enough(list))
            list->depth *= 4;
        else if (!expanded)
            return true;
    }
}

bool quincy_plan_make(struct quincy_plan *plan)
{
    aggregators_build(&plan->aggregators, plan->sim, plan->may_kill);
    if (!plan->aggregators.count)
        return true;
    struct candidates list = {.plan = plan, .depth = 2 + MIN(plan->sim->free_slots / 4, 6)};
    find_owed(&list);
    if (plan->may_kill)
        find_runners(&list);
    bool solved = solve_until_optimal(&list);
    for (size_t i = 0; i < list.owed_count; i++)
        quincy_job(list.owed[i])->owed = 0;
    free(list.owed);
    free(list.runners);
    free(list.listed);
    free(list.truncated);
    return solved;
}

void quincy_plan_free(struct quincy_plan *plan)
{
    aggregators_free(&plan->aggregators);
    free(plan->choices);
    free(plan->task_arcs);
}
