#include "sim/placement/quincy/plan.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "graph/mincost.h"
#include "sim/placement/quincy/costs.h"
#include "sim/placement/quincy/running_jobs.h"
#include "sim/placement/shares.h"

/* One unit flows from each task to the sink. It passes through the cluster, a rack and a node, and
 * may enter that path at any level; or else through its job's vertex for unscheduled tasks. The
 * first vertices are the aggregators. The solver starts from the flow of the present placement. */

/* The solver needs integer costs. The highest cost is scaled to between FEWEST_STEPS and
 * MOST_STEPS. The small constants break ties, from the weakest up: for the emptier node, for the
 * nearer node, for running over waiting, and for killing nothing. */
enum {
    FILL_LEVELS = 4,
    PER_DISTANCE = FILL_LEVELS,
    WAIT_TIE = 3 * PER_DISTANCE,
    KILL_TIE = 3 * WAIT_TIE,
    MOST_STEPS = 1 << 24,
    FEWEST_STEPS = 1 << 8,
    SHARE_PENALTY = 8, /* times the highest cost: more than any reassignment costs */
};

struct aggregator_use {
    bool is_needed;
    uint32_t runners;           /* the node's running tasks that are in the graph */
    uint32_t kept[FILL_LEVELS]; /* the rack's nodes in the graph that are at most that full */
};

struct flow {
    struct quincy_plan *plan;
    const struct sim *sim;
    struct mincost graph;
    struct aggregator_use *uses;
    int32_t steps;
    uint32_t sink;
    uint32_t first_task;
    double wait_surcharge; /* what an eager plan adds to each wait cost */
    double scale;          /* steps per nanosecond */
};

static bool is_running(const struct task *task)
{
    return task->held > 0;
}

static void find_scale(struct flow *flow)
{
    const struct quincy_plan *plan = flow->plan;
    double data = 0;
    double wait = 0;
    for (uint32_t i = 0; i < plan->choice_count; i++) {
        const struct task *task = plan->choices[i].task;
        double kill = is_running(task) ? quincy_kill_cost(flow->sim, task) : 0;
        data = MAX(data, quincy_data_cost(flow->sim, task, DISTANCE_REMOTE));
        wait = MAX(wait, quincy_wait_cost(flow->sim, task) + kill);
    }
    flow->wait_surcharge = plan->is_eager ? data : 0;
    flow->scale = flow->steps / MAX(data + wait, 1);
}

static int32_t steps(const struct flow *flow, double cost)
{
    return (int32_t)ceil(cost * flow->scale);
}

static int32_t run_cost(const struct flow *flow, const struct task *task, enum distance distance)
{
    return task->prefer_count ? steps(flow, quincy_data_cost(flow->sim, task, distance)) +
                                    PER_DISTANCE * (int32_t)distance
                              : 0;
}

static int32_t leave_cost(const struct flow *flow, const struct task *task)
{
    return is_running(task) ? steps(flow, quincy_kill_cost(flow->sim, task)) + KILL_TIE : 0;
}

static void add_arc(struct flow *flow, uint32_t from, uint32_t to, uint32_t capacity, int32_t cost,
                    uint32_t units)
{
    mincost_add(&flow->graph, (struct mincost_arc){from, to, capacity, cost, units});
}

/* Returns how many of a node's slots are at fill level `level` or below. */
static uint32_t top_of_level(uint32_t slots, uint32_t level)
{
    return (slots * (level + 1) + FILL_LEVELS - 1) / FILL_LEVELS;
}

static uint32_t level_of(const struct sim *sim, uint32_t node)
{
    uint32_t slots = sim_slots(sim, node);
    return (slots - sim->node_states[node].free) * FILL_LEVELS / slots;
}

/* Adds a node's arcs to the sink, one for each fill level. It leaves out the slots of tasks that
 * are not in the graph. */
static void link_node(struct flow *flow, uint32_t aggregator)
{
    uint32_t node = flow->plan->aggregators.all[aggregator].place;
    uint32_t slots = sim_slots(flow->sim, node);
    uint32_t busy = slots - flow->sim->node_states[node].free;
    uint32_t filled = busy - flow->uses[aggregator].runners;
    for (uint32_t level = 0; level < FILL_LEVELS; level++) {
        uint32_t top = top_of_level(slots, level);
        if (top > filled) {
            add_arc(flow, aggregator, flow->sink, top - filled, (int32_t)level,
                    MIN(MAX(busy, filled), top) - filled);
            filled = top;
        }
    }
}

/* Returns the aggregator one level up that leads to this one: a node's rack's, or the cluster's. */
static uint32_t aggregator_above(const struct flow *flow, uint32_t aggregator)
{
    const struct aggregator *at = &flow->plan->aggregators.all[aggregator];
    uint32_t place = at->place < flow->sim->nodes ? quincy_rack_place(flow->sim, at->place)
                                                  : quincy_cluster_place(flow->sim);
    return aggregators_find(&flow->plan->aggregators, place, at->room);
}

/* Marks the nodes that the graph needs. Besides those that a task prefers or runs on, a rack needs
 * only its emptiest nodes, one for each task. */
static void choose_nodes(struct flow *flow)
{
    const struct quincy_plan *plan = flow->plan;
    for (size_t i = 0; i < plan->task_arc_count; i++)
        flow->uses[plan->task_arcs[i].aggregator].is_needed = true;
    for (uint32_t i = 0; i < plan->choice_count; i++)
        if (is_running(plan->choices[i].task))
            flow->uses[plan->aggregators.first[plan->choices[i].task->node]].runners++;
    for (uint32_t aggregator = 0; aggregator < plan->aggregators.first[flow->sim->nodes];
         aggregator++) {
        struct aggregator_use *use = &flow->uses[aggregator];
        use->is_needed |= use->runners > 0;
        if (!plan->aggregators.all[aggregator].free)
            continue;
        uint32_t *kept = flow->uses[aggregator_above(flow, aggregator)].kept;
        uint32_t level = level_of(flow->sim, plan->aggregators.all[aggregator].place);
        use->is_needed |= kept[level] < plan->choice_count;
        for (; use->is_needed && level < FILL_LEVELS; level++)
            kept[level]++;
    }
}

static void link_aggregator(struct flow *flow, uint32_t aggregator)
{
    const struct aggregators *aggregators = &flow->plan->aggregators;
    uint32_t all = flow->plan->choice_count;
    enum distance distance = quincy_distance(flow->sim, aggregators->all[aggregator].place);
    if (distance == DISTANCE_NODE && !flow->uses[aggregator].is_needed)
        return;
    if (distance == DISTANCE_NODE)
        link_node(flow, aggregator);
    else if (aggregators_has_smaller(aggregators, aggregator))
        add_arc(flow, aggregator - 1, aggregator, all, 0, 0);
    if (distance != DISTANCE_REMOTE)
        add_arc(flow, aggregator_above(flow, aggregator), aggregator, all, 0, 0);
}

/* A job may leave tasks unscheduled at no extra cost, as long as it keeps its fair share. Any more
 * pay a penalty so high that it is paid only if there is no other way. So a flow always exists. */
static void add_job(struct flow *flow, struct quincy_job *job)
{
    uint32_t owed = MIN(job->owed, job->tasks);
    uint32_t spare = job->tasks - owed;
    uint32_t within_spare = MIN(job->waiting, spare);
    job->vertex = flow->graph.vertex_count++;
    add_arc(flow, job->vertex, flow->sink, spare, 0, within_spare);
    add_arc(flow, job->vertex, flow->sink, owed, SHARE_PENALTY * flow->steps,
            job->waiting - within_spare);
    job->tasks = job->waiting = 0;
}

static void add_jobs(struct flow *flow)
{
    const struct quincy_plan *plan = flow->plan;
    for (uint32_t i = 0; i < plan->choice_count; i++) {
        struct quincy_job *job = quincy_job(plan->choices[i].task->owner);
        job->tasks++;
        job->waiting += !is_running(plan->choices[i].task);
    }
    for (uint32_t i = 0; i < plan->choice_count; i++) {
        struct quincy_job *job = quincy_job(plan->choices[i].task->owner);
        if (job->tasks)
            add_job(flow, job);
    }
}

static void add_task(struct flow *flow, const struct task *task)
{
    const struct sim *sim = flow->sim;
    uint32_t vertex = flow->graph.vertex_count++;
    add_arc(flow, vertex, quincy_job(task->owner)->vertex, 1,
            steps(flow, quincy_wait_cost(sim, task) + flow->wait_surcharge) + WAIT_TIE +
                leave_cost(flow, task),
            !is_running(task));
    if (is_running(task))
        add_arc(flow, vertex, flow->plan->aggregators.first[task->node], 1,
                run_cost(flow, task, task->distance), 1);
}

static void link_task(struct flow *flow, const struct quincy_task_arc *arc)
{
    const struct quincy_choice *choice = &flow->plan->choices[arc->choice];
    enum distance distance =
        quincy_distance(flow->sim, flow->plan->aggregators.all[arc->aggregator].place);
    add_arc(flow, flow->first_task + arc->choice, arc->aggregator, 1,
            choice->is_proxy
                ? 0
                : run_cost(flow, choice->task, distance) + leave_cost(flow, choice->task),
            0);
}

static void build(struct flow *flow)
{
    const struct quincy_plan *plan = flow->plan;
    flow->sink = plan->aggregators.count;
    flow->graph.vertex_count = flow->sink + 1;
    flow->uses = mem_array(struct aggregator_use, plan->aggregators.count);
    choose_nodes(flow);
    for (uint32_t aggregator = 0; aggregator < plan->aggregators.count; aggregator++)
        link_aggregator(flow, aggregator);
    free(flow->uses);
    add_jobs(flow);
    flow->first_task = flow->graph.vertex_count;
    for (uint32_t i = 0; i < plan->choice_count; i++)
        add_task(flow, plan->choices[i].task);
    for (size_t i = 0; i < plan->task_arc_count; i++)
        link_task(flow, &plan->task_arcs[i]);
}

/* Follows each task's flow to its node. The tasks that reach an aggregator are interchangeable from
 * there on, so any decomposition of the flow into paths will do. */
static void read_paths(struct flow *flow)
{
    struct quincy_plan *plan = flow->plan;
    struct mincost_arc *arcs = flow->graph.arcs;
    /* Each vertex has a linked list of its outgoing arcs that carry flow. */
    AUTO_FREE uint32_t *out = mem_array(uint32_t, flow->graph.vertex_count);
    AUTO_FREE uint32_t *next = mem_array(uint32_t, flow->graph.arc_count);
    for (uint32_t arc = 0; arc < flow->graph.arc_count; arc++) {
        if (arcs[arc].flow) {
            next[arc] = out[arcs[arc].from];
            out[arcs[arc].from] = arc;
        }
    }
    for (uint32_t i = 0; i < plan->choice_count; i++) {
        uint32_t at = arcs[out[flow->first_task + i]].to;
        while (at < plan->aggregators.count &&
               plan->aggregators.all[at].place >= flow->sim->nodes) {
            uint32_t arc = out[at];
            if (--arcs[arc].flow == 0)
                out[at] = next[arc];
            at = arcs[arc].to;
        }
        plan->choices[i].node =
            at < plan->aggregators.count ? plan->aggregators.all[at].place : QUINCY_UNSCHEDULED;
    }
}

/* Sets the node of each of the plan's choices. Returns false if the solver fails. If the solver's
 * sums overflow, it tries again with coarser costs. */
static bool solve_flow(struct quincy_plan *plan)
{
    bool solved = false;
    for (int32_t most = MOST_STEPS; !solved && most >= FEWEST_STEPS; most /= 16) {
        struct flow flow = {.plan = plan, .sim = plan->sim, .steps = most};
        find_scale(&flow);
        build(&flow);
        solved = mincost_improve(&flow.graph, flow.sink);
        if (solved)
            read_paths(&flow);
        mincost_free(&flow.graph);
    }
    return solved;
}

/* The rest chooses the tasks that enter the graph, so that its size does not grow with the backlog.
 * Each aggregator gets only the first few tasks that wait at its place. If one of them stays
 * unscheduled, the tasks behind it, which gain less, could do no better. The solution is then
 * optimal for the whole backlog. Otherwise the graph is solved again with more tasks.
 *
 * Likewise, a large job that has its share enters only a proxy: a task that costs nothing on any
 * node. Only if the proxy is placed is the graph solved again with the job's real tasks. */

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
        if (!solve_flow(list->plan))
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
