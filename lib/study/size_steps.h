/* Chooses the cluster sizes that a sweep tries for a trace. */
#pragma once

#include "trace/gen/distribution.h"
#include "trace/trace.h"

/* The slots that would be busy if no task waited. */
struct size_steps_demand {
    double mean; /* if every object were in a cache */
    double peak; /* if none were */
};

/* Goes through the trace. With `one_cpu`, each task counts as one slot. */
struct size_steps_demand size_steps_measure(struct trace *trace, bool one_cpu,
                                            const struct distribution *misses);

enum { SIZE_STEPS_MAX = 13 };

/* Fills `nodes` with rising sizes from `least` to `most`, and returns how many. Most lie between
 * the mean demand and the peak. Half the mean can do for a short burst, and twice the peak is for
 * the schedulers that leave slots idle. */
size_t size_steps_make(struct size_steps_demand demand, uint32_t slots, uint32_t least,
                       uint32_t most, uint32_t nodes[SIZE_STEPS_MAX]);
