/* A unit flows from each task to the sink: through the cluster, a rack and a node, or a part of
 * that way; or else through its job's vertex for the unscheduled. The first vertices are the
 * aggregators. The flow starts as things are. */
#include "sim/placement/quincy/flow.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "graph/mincost.h"
#include "sim/placement/quincy/backlog.h"
#include "sim/placement/quincy/costs.h"

/* The solver takes whole numbers. The dearest arc is scaled to so many steps, and the smaller
 * amounts break ties: for the emptier node, then the nearer, for running over waiting, and for
 * killing nothing. */
enum {
    FILL_LEVELS = 4,
    PER_DISTANCE = FILL_LEVELS,
    TO_WAIT = 3 * PER_DISTANCE,
    TO_KILL = 3 * TO_WAIT,
    MOST_STEPS = 1 << 24,
    FEWEST_STEPS = 1 << 8,
    BELOW_SHARE = 8, /* times the dearest arc: more than it costs to give a slot to another job */
};

struct aggregator_use {
    bool is_needed;
    uint32_t runners;           /* on a node, of those in the graph */
    uint32_t kept[FILL_LEVELS]; /* nodes of a rack that are in the graph, and at most so full */
};

struct flow {
    struct quincy_plan *plan;
    const struct sim *sim;
    struct mincost graph;
    struct aggregator_use *uses;
    int32_t steps;
    uint32_t sink;
    uint32_t first_task;
    double urge;  /* what an eager plan adds to each wait */
    double scale; /* steps for a nanosecond */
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
    flow->urge = plan->is_eager ? data : 0;
    flow->scale = flow->steps / MAX(data + wait, 1);
}

static int32_t steps(const struct flow *flow, double cost)
{
    return (int32_t)ceil(cost * flow->scale);
}

static int32_t to_run(const struct flow *flow, const struct task *task, enum distance distance)
{
    return task->prefer_count ? steps(flow, quincy_data_cost(flow->sim, task, distance)) +
                                    PER_DISTANCE * (int32_t)distance
                              : 0;
}

static int32_t to_leave(const struct flow *flow, const struct task *task)
{
    return is_running(task) ? steps(flow, quincy_kill_cost(flow->sim, task)) + TO_KILL : 0;
}

static void add_arc(struct flow *flow, uint32_t from, uint32_t to, uint32_t capacity, int32_t cost,
                    uint32_t units)
{
    mincost_add(&flow->graph, (struct mincost_arc){from, to, capacity, cost, units});
}

/* The slots up to this one are at `level` or below. */
static uint32_t top_of_level(uint32_t slots, uint32_t level)
{
    return (slots * (level + 1) + FILL_LEVELS - 1) / FILL_LEVELS;
}

static uint32_t level_of(const struct sim *sim, uint32_t node)
{
    uint32_t slots = sim_slots(sim, node);
    return (slots - sim->node_states[node].free) * FILL_LEVELS / slots;
}

/* The slots of tasks that are not in the graph are not in it either. */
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

/* A task may use the aggregator of a node, or of a rack, by way of the one above. */
static uint32_t aggregator_above(const struct flow *flow, uint32_t aggregator)
{
    const struct aggregator *at = &flow->plan->aggregators.all[aggregator];
    uint32_t place = at->place < flow->sim->nodes ? quincy_rack_place(flow->sim, at->place)
                                                  : quincy_cluster_place(flow->sim);
    return aggregators_find(&flow->plan->aggregators, place, at->room);
}

/* Of the nodes that no task asks for, a rack needs only the emptiest, one for each task. */
static void choose_nodes(struct flow *flow)
{
    const struct quincy_plan *plan = flow->plan;
    for (size_t i = 0; i < plan->offer_count; i++)
        flow->uses[plan->offers[i].aggregator].is_needed = true;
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
    else if (aggregators_has_lower(aggregators, aggregator))
        add_arc(flow, aggregator - 1, aggregator, all, 0, 0);
    if (distance != DISTANCE_REMOTE)
        add_arc(flow, aggregator_above(flow, aggregator), aggregator, all, 0, 0);
}

/* So many tasks may stay unscheduled as leave the job its share. More can, at a price that is paid
 * only if they must, so there is always a flow. */
static void add_job(struct flow *flow, struct quincy_job *job)
{
    uint32_t owed = MIN(job->owed, job->tasks);
    uint32_t spare = job->tasks - owed;
    uint32_t excused = MIN(job->waiting, spare);
    job->vertex = flow->graph.vertex_count++;
    add_arc(flow, job->vertex, flow->sink, spare, 0, excused);
    add_arc(flow, job->vertex, flow->sink, owed, BELOW_SHARE * flow->steps, job->waiting - excused);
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
            steps(flow, quincy_wait_cost(sim, task) + flow->urge) + TO_WAIT + to_leave(flow, task),
            !is_running(task));
    if (is_running(task))
        add_arc(flow, vertex, flow->plan->aggregators.first[task->node], 1,
                to_run(flow, task, task->distance), 1);
}

static void add_offer(struct flow *flow, const struct quincy_offer *offer)
{
    const struct quincy_choice *choice = &flow->plan->choices[offer->choice];
    enum distance distance =
        quincy_distance(flow->sim, flow->plan->aggregators.all[offer->aggregator].place);
    add_arc(flow, flow->first_task + offer->choice, offer->aggregator, 1,
            choice->is_proxy ? 0
                             : to_run(flow, choice->task, distance) + to_leave(flow, choice->task),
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
    for (size_t i = 0; i < plan->offer_count; i++)
        add_offer(flow, &plan->offers[i]);
}

/* The tasks that reach an aggregator are alike from there on, so any way of passing them on will
 * do.
 */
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

/* Should the solver's sums overflow, coarser costs make them smaller. */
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
