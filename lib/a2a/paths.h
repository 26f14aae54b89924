/* The arcs from one rank's switch to another's, as a plan or forwarding tables give them. */
#pragma once

#include "a2a/plan.h"

struct paths {
    const struct fabric *fabric;
    const struct plan *plan;
    const struct tables *tables;
    const struct plan_flow **flows; /* a flow of the plan, or NULL, by sender and receiver */
    uint32_t *arcs;                 /* the last path that was traced */
};

/* A pair takes the route of its flow in `plan`, which must be valid. Without one, it goes by
 * `tables` to the receiver's base LID. Either may be NULL. */
struct paths paths_create(const struct fabric *fabric, const struct plan *plan,
                          const struct tables *tables);
void paths_free(struct paths *paths);

/* These put a path into `arcs`, and return its length. The first returns FABRIC_NONE if the pair
 * has no path. */
uint32_t paths_trace(const struct paths *paths, uint32_t from, uint32_t to);
uint32_t paths_trace_flow(const struct paths *paths, const struct plan_flow *flow);
