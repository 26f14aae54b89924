/* One unit flows from each task to the sink. It passes through the cluster, a rack and a node, and
 * may enter that path at any level; or else through its job's vertex for unscheduled tasks. The
 * first vertices are the aggregators. The solver starts from the flow of the present placement. */
#include "sim/placement/quincy/flow.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "graph/mincost.h"
#include "sim/placement/quincy/costs.h"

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

/* If the solver's sums overflow, it tries again with coarser costs. */
bool quincy_flow_solve(struct quincy_plan *plan)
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
