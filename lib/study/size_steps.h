/* Chooses the cluster sizes that a sweep tries for a trace. */
#pragma once

#include "sim/scenario.h"
#include "study/size_search.h"

/* The slots that would be busy if no task waited. */
struct size_steps_demand {
    double mean;       /* if every object were in a cache */
    double peak;       /* if none were */
    double peak_nodes; /* of a batch log, if no two tasks shared a node; or else 0 */
    bool is_batch;     /* the tasks come together, so any smaller cluster may do too */
};

/* Goes through the trace. If tasks are matched by their needs, each counts as its part of a node
 * that is full of its like. */
struct size_steps_demand size_steps_measure(struct trace *trace, const struct scenario *scenario);

/* A batch has a wider range of sizes, and so gets more of them. */
enum { SIZE_STEPS_OF_STREAM = 13, SIZE_STEPS_MAX = 32 };

/* Fills `nodes` with rising sizes from `least` to `most`, and returns how many. Most lie between
 * the mean demand and the peak. Half the mean can do for a short burst, and twice the peak is for
 * the schedulers that leave slots idle. For a batch, they go from `least` to the peak. */
size_t size_steps_make(struct size_steps_demand demand, uint32_t slots, uint32_t least,
                       uint32_t most, uint32_t nodes[SIZE_STEPS_MAX]);

/* Adds `size` to `count` rising sizes, unless it is among them, and returns how many there are. */
size_t size_steps_include(uint32_t *nodes, size_t count, uint32_t size);

/* Returns a search from `least` up to a size at which no task needs to wait. It starts at a batch
 * log's own machine, or else at the mean demand. */
struct size_search size_steps_search(struct size_steps_demand demand,
                                     const struct scenario *scenario, uint32_t least);
