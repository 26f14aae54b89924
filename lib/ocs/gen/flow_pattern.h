/* The traffic of distributed programs, as flows that wait for each other. See ocs-sched(1). */
#pragma once

#include "ocs/gen/emitter.h"

/* Each pattern reads only some of these. Times are nanoseconds, and sizes bytes. */
struct flow_pattern {
    uint32_t ports; /* at least 2 */
    uint64_t seed;
    uint64_t size;
    uint64_t request_size;
    uint64_t rounds;
    uint64_t degree; /* up to 65,535, as is the next */
    uint64_t tasks;
    uint64_t flows;
    int64_t compute;
    int64_t span;
};

typedef void flow_pattern_function(struct emitter *emitter, const struct flow_pattern *pattern);

/* In each round every port sends `size` to every other. It starts the next `compute` after it has
 * sent and received all. */
flow_pattern_function flow_pattern_all_to_all;

/* The same between neighbours on a torus, which is as near to square as `ports` allows. */
flow_pattern_function flow_pattern_stencil;

/* Each round is an all-reduce of `size`: a share of it moves one port on, 2 * (ports - 1) times.
 * `compute` comes between rounds. */
flow_pattern_function flow_pattern_ring;

/* In each round port 0 sends `request_size` to `degree` random others, fewer than `ports`. Each
 * answers with `size` after `compute`. The next round waits for all answers. */
flow_pattern_function flow_pattern_fanout;

/* A tree of `tasks`, dealt evenly to random ports. Each waits for its `degree` children, computes,
 * and sends to its parent. Sizes are log-normal with median `size`. A round waits for the root of
 * the one before. */
flow_pattern_function flow_pattern_graph;

/* Just `flows` flows, in shuffles that arrive at random within `span`, in order of arrival. Sizes
 * are log-normal with median `size`. */
flow_pattern_function flow_pattern_coflows;
