/* Generates traffic: benchmark demands, and the communication patterns of distributed programs,
 * such as all-to-all and all-reduce, as flows with dependencies. See `gen` in ocs-sched(1). */
#pragma once

#include "base/progress.h"
#include "io/output.h"
#include "ocs/demand.h"

/* A benchmark demand is a sum of random permutations in which no port sends to itself. An entry is
 * drawn as a time, and `rate` turns it into bytes. */

/* Four permutations share 70% of a window of 3 ms, and twelve share the rest. Each entry has
 * Gaussian noise of 0.3% of the window. */
struct demand *benchmark_skewed(uint32_t ports, double rate, uint64_t seed);

/* There are twelve permutations. An entry is 150 us times a log-normal with mu 0 and sigma 1. */
struct demand *benchmark_lognormal(uint32_t ports, double rate, uint64_t seed);

/* The parameters of flows. Each pattern uses only some of them. Times are nanoseconds, and sizes
 * bytes. */
struct flow_pattern {
    uint32_t ports; /* at least 2 */
    uint64_t seed;
    uint64_t size;
    uint64_t request_size;
    uint64_t rounds;
    uint64_t degree; /* this and `tasks` are at most 65,535 */
    uint64_t tasks;
    uint64_t flows;
    int64_t compute;
    int64_t span;
};

struct emitter;
typedef void flow_pattern_function(struct emitter *emitter, const struct flow_pattern *pattern);

/* Writes the flows of one of the patterns below as JSON Lines, without keeping them in memory. Ids
 * count from 1. `progress` may be NULL. */
void flow_pattern_write(struct output *output, flow_pattern_function *generate,
                        const struct flow_pattern *pattern, progress_reporter *progress);

/* In each round every port sends `size` to every other. A port starts its next round `compute`
 * after it has sent and received everything. */
flow_pattern_function flow_pattern_all_to_all;

/* Like all-to-all, but between neighbours on a torus that is as square as `ports` allows. */
flow_pattern_function flow_pattern_stencil;

/* Each round is a ring all-reduce of `size`: in each of 2 * (ports - 1) steps, every port passes
 * one piece to the next port. `compute` comes between rounds. */
flow_pattern_function flow_pattern_ring;

/* In each round port 0 sends `request_size` to `degree` random others, fewer than `ports`. Each
 * answers with `size` after `compute`. The next round waits for all answers. */
flow_pattern_function flow_pattern_fanout;

/* A tree of `tasks`, dealt evenly to random ports. Each waits for its `degree` children, computes,
 * and sends to its parent. Sizes are log-normal with median `size`. A round waits for the root of
 * the one before. */
flow_pattern_function flow_pattern_graph;

/* Makes exactly `flows` flows, in shuffles from mappers to reducers that arrive at random within
 * `span`. They are written in order of arrival. Sizes are log-normal with median `size`. */
flow_pattern_function flow_pattern_coflows;
