#include "sim/machine.h"

#include <math.h>

#include "base/clock.h"
#include "base/heap.h"
#include "base/mem.h"
#include "sim/cluster/needs.h"
#include "sim/scheduler.h"

/* Returns the smallest node that holds each job's share of one. A job with GPUs that does not state
 * its nodes is taken to have had one. Memory tells nothing, as few jobs ask for all of a node's. */
static struct amount least_node(struct trace *trace)
{
    const struct trace_shape *shape = &trace->shape;
    struct amount node = {.cpus = 1};
    if (!shape->nodes_max && !shape->gpus_max && !shape->is_within_nodes)
        return node;
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));) {
        uint32_t nodes = MIN(task->nodes ?: task->gpus || shape->is_within_nodes, task->cpus);
        if (nodes) {
            node.cpus = MAX(node.cpus, howmany(task->cpus, nodes));
            node.gpus = MAX(node.gpus, howmany(task->gpus, nodes));
        }
    }
    trace_rewind(trace);
    return node;
}

static struct needs needs_on(struct amount node, const struct trace *trace,
                             const struct trace_task *task)
{
    return needs_of(task->cpus, task->memory, task->gpus,
                    task->nodes ?: trace->shape.is_within_nodes, task->is_exclusive, node);
}

/* What jobs hold of nodes of one size. No two `large` pieces fit on one node. */
struct use {
    int64_t cpus;
    int64_t gpus;
    int64_t large;
};

struct recorded_job {
    struct use use;
    int64_t duration;
};

/* The recorded schedule, as it is played through. */
struct replay {
    struct heap starts;
    struct heap ends;
    struct use now;
    struct use peak;
};

static void add_use(struct use *sum, int sign, struct use use)
{
    *sum = (struct use){sum->cpus + sign * use.cpus, sum->gpus + sign * use.gpus,
                        sum->large + sign * use.large};
}

static void end_jobs(struct replay *replay, int64_t until)
{
    while (replay->ends.count && replay->ends.entries[0].key <= until) {
        struct recorded_job *job = heap_pop(&replay->ends);
        add_use(&replay->now, -1, job->use);
        free(job);
    }
}

static void start_jobs(struct replay *replay, int64_t until)
{
    while (replay->starts.count && replay->starts.entries[0].key <= until) {
        int64_t start = replay->starts.entries[0].key;
        struct recorded_job *job = heap_pop(&replay->starts);
        end_jobs(replay, start);
        add_use(&replay->now, 1, job->use);
        heap_push(&replay->ends, start + job->duration, job);
        struct use *peak = &replay->peak, *now = &replay->now;
        *peak = (struct use){MAX(peak->cpus, now->cpus), MAX(peak->gpus, now->gpus),
                             MAX(peak->large, now->large)};
    }
}

static struct use use_of(const struct needs *needs, struct amount node)
{
    int64_t nodes = needs_nodes(needs, node);
    if (needs->is_exclusive)
        return (struct use){MAX(nodes * node.cpus, needs->cpus), needs->gpus, nodes};
    bool is_large = 2 * (int64_t)(needs->cpus / needs->pieces) > node.cpus;
    return (struct use){needs->cpus, needs->gpus, is_large ? nodes : 0};
}

/* Returns how many such nodes hold the most that was ever in use. A job whose wait is not recorded
 * is taken to have had none. */
static int64_t nodes_for_peak(struct trace *trace, struct amount node)
{
    struct replay replay = {0};
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));) {
        start_jobs(&replay, task->submit);
        if (!task->duration)
            continue;
        struct needs needs = needs_on(node, trace, task);
        struct recorded_job *job = mem_new(struct recorded_job);
        *job = (struct recorded_job){use_of(&needs, node), task->duration};
        int64_t wait = task->has_recorded_wait ? task->recorded_wait : 0;
        heap_push(&replay.starts, clock_min(task->submit + wait, TRACE_TIME_MAX), job);
    }
    trace_rewind(trace);
    start_jobs(&replay, NEVER);
    end_jobs(&replay, NEVER);
    heap_free(&replay.starts);
    heap_free(&replay.ends);
    int64_t for_gpus = node.gpus ? howmany(replay.peak.gpus, node.gpus) : 0;
    return MAX(MAX(howmany(replay.peak.cpus, node.cpus), for_gpus), replay.peak.large);
}

/* Returns how many such nodes the widest job takes, among those that fit them at all. */
static uint32_t nodes_for_widest(struct trace *trace, struct amount node)
{
    const struct trace_shape *shape = &trace->shape;
    if (!shape->nodes_max && !shape->is_within_nodes && !node.gpus && !node.memory)
        return (uint32_t)howmany(MAX(shape->cpus_max, 1), node.cpus);
    uint32_t nodes = 1;
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));) {
        struct needs needs = needs_on(node, trace, task);
        nodes = MAX(nodes, needs_nodes(&needs, node));
    }
    trace_rewind(trace);
    return nodes;
}

/* Returns the cpus that the header states, or 0 if it states none or a job had more. */
static uint32_t stated_cpus(const struct trace_shape *shape)
{
    uint32_t cpus = shape->machine.cpus ?: shape->machine.nodes;
    return cpus >= shape->cpus_max ? cpus : 0;
}

static struct amount own_node(struct trace *trace, struct amount least)
{
    uint32_t cpus = stated_cpus(&trace->shape), nodes = trace->shape.machine.nodes;
    if (cpus && nodes && cpus % nodes == 0)
        least.cpus = MAX(least.cpus, cpus / nodes);
    return least;
}

/* Returns how many such nodes match the log's machine, and at least `least`. */
static uint32_t own_nodes(struct trace *trace, struct amount node, uint32_t least)
{
    uint32_t cpus = stated_cpus(&trace->shape);
    node.memory = 0;
    int64_t nodes = cpus ? howmany(cpus, node.cpus) : nodes_for_peak(trace, node);
    return (uint32_t)MIN(MAX(nodes, least), UINT32_MAX);
}

struct machine machine_of_log(struct trace *trace)
{
    struct amount node = own_node(trace, least_node(trace));
    return (struct machine){own_nodes(trace, node, nodes_for_widest(trace, node)),
                            (uint32_t)node.cpus, (uint32_t)node.gpus, stated_cpus(&trace->shape)};
}

static struct amount node_of(const struct scenario *scenario)
{
    return amount_of_node(&(struct cluster_node){
        .slots = scenario->slots, .gpus = scenario->gpus, .size.memory = scenario->memory});
}

bool machine_holds_each_job(const struct scenario *scenario, struct trace *trace)
{
    struct amount node = node_of(scenario);
    bool holds = true;
    trace_rewind(trace);
    for (const struct trace_task *task; holds && (task = trace_next(trace));) {
        struct needs needs = needs_on(node, trace, task);
        holds = needs_nodes(&needs, node) > 0;
    }
    trace_rewind(trace);
    return holds;
}

/* Whoever gives --nodes alone counts on the default slots, so those are only ever raised. */
static void fit_node(struct scenario *scenario, struct trace *trace, bool backfills)
{
    bool is_sized = scenario->nodes || scenario->grow_to || (scenario->utilization && !backfills);
    struct amount least = least_node(trace);
    uint32_t slots = scenario->slots;
    scenario->own_slots = (uint32_t)own_node(trace, least).cpus;
    if (!scenario->has_slots && !is_sized)
        scenario->slots = scenario->own_slots;
    else if (!scenario->has_slots && backfills && scenario->cpus == CPUS_GANG)
        scenario->slots = MAX(slots, (uint32_t)least.cpus);
    scenario->is_enlarged = is_sized && scenario->slots > slots;
    if (backfills && !scenario->gpus && scenario->cpus != CPUS_SPLIT) {
        scenario->gpus = scenario->cpus == CPUS_GANG ? (uint32_t)least.gpus : trace->shape.gpus_max;
        scenario->is_enlarged |= scenario->gpus && (is_sized || scenario->has_slots);
    }
}

void machine_fit(struct scenario *scenario, struct trace *trace)
{
    const struct trace_shape *shape = &trace->shape;
    bool backfills = scenario->scheduler->abilities & CAN_BACKFILL;
    if (scenario->cluster)
        return;
    if (shape->is_batch_log && (backfills || !shape->is_within_nodes))
        fit_node(scenario, trace, backfills);
    else
        scenario_enlarge_nodes(scenario, shape);
    struct amount node = node_of(scenario);
    if (backfills && scenario->cpus == CPUS_GANG)
        scenario->least_nodes = nodes_for_widest(trace, node);
    if (!shape->is_batch_log)
        return;
    scenario->is_own_stated = stated_cpus(shape);
    scenario->own_nodes = own_nodes(trace, node, scenario_least_nodes(scenario, shape));
}
