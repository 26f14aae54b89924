#include "study/size_steps.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/heap.h"
#include "base/mem.h"
#include "study/demand.h"
#include "trace/gen/distribution.h"

/* Two sizes that differ by a smaller factor tell nothing new. */
#define RATIO_MIN 1.05

static uint32_t slots_of(const struct trace_task *task, const struct scenario *scenario,
                         bool is_matched)
{
    uint32_t cpus = scenario->cpus == CPUS_ONE ? 1 : task->cpus;
    if (!is_matched)
        return cpus;
    double count = floor((double)scenario->slots / cpus);
    if (task->gpus && scenario->gpus)
        count = fmin(count, floor((double)scenario->gpus / task->gpus));
    if (task->memory > 0 && scenario->memory > 0)
        count = fmin(count, floor((task->memory > 1 ? scenario->memory : 1) / task->memory));
    return (uint32_t)fmax(cpus, ceil(scenario->slots / fmax(count, 1)));
}

static double measure_peak_nodes(struct trace *trace, const struct scenario *scenario)
{
    AUTO(heap_free) struct heap ends = {0}; /* each item is a number of nodes */
    uint64_t busy = 0;
    uint64_t peak = 0;
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));) {
        while (ends.count && ends.entries[0].key <= task->submit)
            busy -= (uintptr_t)heap_pop(&ends);
        uintptr_t nodes = demand_nodes_of(scenario, task);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed
        heap_push(&ends, task->submit + task->duration, (void *)nodes);
        busy += nodes;
        peak = MAX(peak, busy);
    }
    return (double)peak;
}

struct size_steps_demand size_steps_measure(struct trace *trace, const struct scenario *scenario)
{
    const struct distribution *misses = scenario->storage.content;
    bool is_matched = scenario_matches_needs(scenario, &trace->shape);
    struct random random = {0};
    AUTO(heap_free) struct heap ends = {0}; /* each item is a number of slots */
    struct size_steps_demand demand = {.is_batch = trace->shape.is_batch};
    if (trace->shape.is_batch_log)
        demand.peak_nodes = measure_peak_nodes(trace, scenario);
    double work = 0;
    uint64_t busy = 0;
    int64_t first = TRACE_TIME_MAX;
    int64_t last = 0;
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));) {
        while (ends.count && ends.entries[0].key <= task->submit)
            busy -= (uintptr_t)heap_pop(&ends);
        uintptr_t slots = slots_of(task, scenario, is_matched);
        int64_t held = task->duration + (task->object ? distribution_draw(misses, &random) : 0);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed
        heap_push(&ends, task->submit + MIN(held, TRACE_TIME_MAX), (void *)slots);
        busy += slots;
        work += (double)slots * (double)task->duration;
        demand.peak = fmax(demand.peak, (double)busy);
        first = MIN(first, task->submit);
        last = MAX(last, task->submit + task->duration);
    }
    trace_rewind(trace);
    demand.mean = last > first ? work / (double)(last - first) : 0;
    return demand;
}

static double to_two_digits(double nodes)
{
    double unit = pow(10, fmax(0, floor(log10(nodes)) - 1));
    return unit * round(nodes / unit);
}

/* The sizes rise by one ratio, or by one node where that is more. */
static size_t make_batch_steps(uint32_t least, double peak, uint32_t nodes[SIZE_STEPS_MAX])
{
    size_t count = 1;
    for (nodes[0] = least; count < SIZE_STEPS_MAX && nodes[count - 1] < peak; count++) {
        double last = nodes[count - 1], left = (double)(SIZE_STEPS_MAX - count);
        double next = left > 1 ? to_two_digits(last * pow(peak / last, 1 / left)) : peak;
        nodes[count] = (uint32_t)fmin(fmax(next, last + 1), peak);
    }
    return count;
}

size_t size_steps_make(struct size_steps_demand demand, uint32_t slots, uint32_t least,
                       uint32_t most, uint32_t nodes[SIZE_STEPS_MAX])
{
    if (demand.is_batch)
        return make_batch_steps(least, fmin(ceil(demand.peak / slots), most), nodes);
    enum { STEPS = SIZE_STEPS_OF_STREAM - 4 }; /* from the mean to the peak */
    double bottom = fmax(least, ceil(demand.mean / slots));
    double peak = fmax(bottom, ceil(demand.peak / slots));
    double ratio = fmax(RATIO_MIN, pow(peak / bottom, 1.0 / STEPS));
    double sizes[SIZE_STEPS_OF_STREAM] = {ceil(bottom / 2), bottom};
    for (int i = 1; i < STEPS; i++)
        sizes[i + 1] = fmin(peak, to_two_digits(bottom * pow(ratio, i)));
    sizes[STEPS + 1] = peak;
    sizes[STEPS + 2] = to_two_digits(1.4 * peak);
    sizes[STEPS + 3] = to_two_digits(2 * peak);
    size_t count = 0;
    for (size_t i = 0; i < SIZE_STEPS_OF_STREAM; i++) {
        uint32_t size = (uint32_t)fmax(least, fmin(sizes[i], most));
        if (!count || size > nodes[count - 1])
            nodes[count++] = size;
    }
    return count;
}

size_t size_steps_include(uint32_t *nodes, size_t count, uint32_t size)
{
    size_t at = 0;
    while (at < count && nodes[at] < size)
        at++;
    if (at < count && nodes[at] == size)
        return count;
    memmove(nodes + at + 1, nodes + at, (count - at) * sizeof *nodes);
    nodes[at] = size;
    return count + 1;
}

struct size_search size_steps_search(struct size_steps_demand demand,
                                     const struct scenario *scenario, uint32_t least)
{
    double peak = fmax(least, ceil(demand.peak / scenario->slots));
    double start = scenario->own_nodes ? scenario->own_nodes
                   : demand.is_batch   ? round(sqrt(least * peak))
                                       : ceil(demand.mean / scenario->slots);
    double enough = fmax(fmax(2 * peak, demand.peak_nodes), start) + SIZE_SEARCH_NEIGHBOURS;
    uint32_t limit = SCENARIO_SLOTS_MAX / scenario->slots;
    uint32_t most = MAX(least, (uint32_t)fmin(enough, limit));
    return (struct size_search){
        .least = least, .start = (uint32_t)fmin(fmax(start, least), most), .most = most};
}
