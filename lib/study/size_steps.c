#include "study/size_steps.h"

#include <math.h>
#include <sys/param.h>

#include "base/heap.h"
#include "base/mem.h"

/* Two sizes that differ by a smaller factor tell nothing new. */
#define RATIO_MIN 1.05

struct size_steps_demand size_steps_measure(struct trace *trace, bool one_cpu,
                                            const struct distribution *misses)
{
    struct random random = {0};
    AUTO(heap_free) struct heap ends = {0}; /* each item is a number of slots */
    struct size_steps_demand demand = {0};
    double work = 0;
    uint64_t busy = 0;
    int64_t first = TRACE_TIME_MAX;
    int64_t last = 0;
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));) {
        while (ends.count && ends.entries[0].key <= task->submit)
            busy -= (uintptr_t)heap_pop(&ends);
        uintptr_t slots = one_cpu ? 1 : task->cpus;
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

size_t size_steps_make(struct size_steps_demand demand, uint32_t slots, uint32_t least,
                       uint32_t most, uint32_t nodes[SIZE_STEPS_MAX])
{
    enum { STEPS = SIZE_STEPS_MAX - 4 }; /* from the mean to the peak */
    double bottom = fmax(least, ceil(demand.mean / slots));
    double peak = fmax(bottom, ceil(demand.peak / slots));
    double ratio = fmax(RATIO_MIN, pow(peak / bottom, 1.0 / STEPS));
    double sizes[SIZE_STEPS_MAX] = {ceil(bottom / 2), bottom};
    for (int i = 1; i < STEPS; i++)
        sizes[i + 1] = fmin(peak, to_two_digits(bottom * pow(ratio, i)));
    sizes[STEPS + 1] = peak;
    sizes[STEPS + 2] = to_two_digits(1.4 * peak);
    sizes[STEPS + 3] = to_two_digits(2 * peak);
    size_t count = 0;
    for (size_t i = 0; i < SIZE_STEPS_MAX; i++) {
        uint32_t size = (uint32_t)fmax(least, fmin(sizes[i], most));
        if (!count || size > nodes[count - 1])
            nodes[count++] = size;
    }
    return count;
}
