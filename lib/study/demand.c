#include "study/demand.h"

#include <math.h>

#include "base/clock.h"
#include "base/heap.h"
#include "base/mem.h"
#include "sim/backfill/dispatcher.h"
#include "sim/cluster/needs.h"

/* Amounts are in nodes, so 2 GPUs on nodes of 4 are 0.5. */
struct amounts {
    double of[RESULT_RESOURCES];
};

/* The tasks that would be running if none waited. */
struct running {
    struct heap ends; /* each item is a struct amounts */
    int64_t now;
    double nodes; /* of the cluster */
    struct amounts asked;
    struct amounts askers; /* how many tasks ask for some */
    struct amounts peak;
    struct amounts delay; /* nanoseconds, summed over the tasks */
};

/* Only the schedulers that backfill have these options, and heed a task's `nodes`. */
static const struct dispatcher_options *backfilling(const struct scenario *scenario)
{
    return SCENARIO_OPTIONS(scenario, dispatcher_options);
}

static bool takes_whole_nodes(const struct scenario *scenario, bool is_exclusive)
{
    return backfilling(scenario) && (is_exclusive || backfilling(scenario)->whole_nodes);
}

uint32_t demand_nodes_of(const struct scenario *scenario, const struct trace_task *task)
{
    struct amount node = amount_of_node(&(struct cluster_node){
        .slots = scenario->slots, .gpus = scenario->gpus, .size.memory = scenario->memory});
    bool is_spread = backfilling(scenario) && scenario->cpus == CPUS_GANG;
    struct needs needs = needs_of(scenario->cpus == CPUS_ONE ? 1 : task->cpus, task->memory,
                                  task->gpus, is_spread ? task->nodes : 0, true, node);
    return needs_nodes(&needs, node);
}

static struct amounts amounts_of(const struct trace_task *task, const struct scenario *scenario)
{
    struct amounts amounts = {0};
    amounts.of[RESULT_CPUS] = (scenario->cpus == CPUS_ONE ? 1.0 : task->cpus) / scenario->slots;
    if (scenario->memory > 0)
        amounts.of[RESULT_MEMORY] = task->memory / (task->memory > 1 ? scenario->memory : 1);
    if (scenario->gpus)
        amounts.of[RESULT_GPUS] = (double)task->gpus / scenario->gpus;
    if (takes_whole_nodes(scenario, task->is_exclusive))
        amounts.of[RESULT_WHOLE_NODES] = demand_nodes_of(scenario, task);
    return amounts;
}

/* While the tasks ask for a tenth more than there is, each of them loses a tenth of the time. */
static void pass_time(struct running *running, int64_t until)
{
    for (enum result_resource r = 0; until > running->now && r < RESULT_RESOURCES; r++) {
        double share = running->asked.of[r] / running->nodes;
        running->peak.of[r] = fmax(running->peak.of[r], share);
        running->delay.of[r] +=
            fmax(0, share - 1) * running->askers.of[r] * (double)(until - running->now);
    }
    running->now = until;
}

static void count_task(struct running *running, const struct amounts *amounts, double sign)
{
    for (enum result_resource r = 0; r < RESULT_RESOURCES; r++) {
        running->asked.of[r] += sign * amounts->of[r];
        running->askers.of[r] += amounts->of[r] > 0 ? sign : 0;
    }
}

static void end_tasks(struct running *running, int64_t until)
{
    while (running->ends.count && running->ends.entries[0].key <= until) {
        pass_time(running, running->ends.entries[0].key);
        AUTO_FREE struct amounts *amounts = heap_pop(&running->ends);
        count_task(running, amounts, -1);
    }
}

static bool is_measurable(const struct scenario *scenario, const struct trace_shape *shape)
{
    bool has_other_limit =
        (scenario->memory > 0 && shape->memory_max > 0) || (scenario->gpus && shape->gpus_max) ||
        (scenario->slots > 1 && takes_whole_nodes(scenario, shape->has_exclusive));
    return has_other_limit && !scenario->cluster && scenario->load == 0 && !scenario->grow.at &&
           scenario->grow.share == 0;
}

void demand_measure(const struct scenario *scenario, struct trace *trace,
                    struct result_figures *figures)
{
    if (!is_measurable(scenario, &trace->shape))
        return;
    struct running running = {.nodes = figures->nodes};
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));) {
        if (figures->unfit > 0 && !demand_nodes_of(scenario, task))
            continue;
        end_tasks(&running, task->submit);
        pass_time(&running, task->submit);
        struct amounts *amounts = mem_new(struct amounts);
        *amounts = amounts_of(task, scenario);
        count_task(&running, amounts, 1);
        heap_push(&running.ends, task->submit + task->duration, amounts);
    }
    end_tasks(&running, NEVER);
    heap_free(&running.ends);
    for (enum result_resource r = 0; r < RESULT_RESOURCES; r++)
        if (running.peak.of[r] > 0)
            figures->demand[r] = (struct result_demand){
                running.peak.of[r], running.delay.of[r] / SECOND / (double)trace->shape.tasks};
}

/* Sums of fractions that should be equal may differ in their last digits. */
static bool is_above(double a, double b)
{
    return a > b * (1 + 1e-9) + 1e-9;
}

static bool is_scarcer(struct result_demand a, struct result_demand b)
{
    return is_above(a.delay_s, b.delay_s) ||
           (!is_above(b.delay_s, a.delay_s) && is_above(a.peak, b.peak));
}

struct demand_binding demand_find_binding(const struct result_figures *figures)
{
    static const enum result_resource order[] = {RESULT_GPUS, RESULT_MEMORY, RESULT_CPUS,
                                                 RESULT_WHOLE_NODES};
    const struct result_demand *demand = figures->demand;
    struct demand_binding binding = {0};
    for (const enum result_resource *r = order; r < order + ARRAY_LENGTH(order); r++) {
        if (isnan(demand[*r].peak))
            continue;
        if (!binding.count || is_scarcer(demand[*r], demand[binding.each[0]]))
            binding = (struct demand_binding){{*r}, 1};
        /* Whole nodes bind only if the tasks do not fill them with any resource. */
        else if (*r != RESULT_WHOLE_NODES && !is_scarcer(demand[binding.each[0]], demand[*r]))
            binding.each[binding.count++] = *r;
    }
    return binding.count ? binding : (struct demand_binding){{RESULT_CPUS}, 1};
}
