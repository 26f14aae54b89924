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

/* A pair takes the route of its flow in `plan`, which must be valid, or NULL. Without one, it goes
 * by `tables` to the receiver's base LID. */
struct paths paths_create(const struct fabric *fabric, const struct plan *plan,
                          const struct tables *tables);
void paths_free(struct paths *paths);

/* Puts a pair's path into `arcs`. Returns its length, or FABRIC_NONE if there is none. */
uint32_t paths_trace(const struct paths *paths, uint32_t from, uint32_t to);

/* Fails, and names a pair, unless each has one path. If there are `flows`, as traffic_flows()
 * returns them, only the pairs that have some count. */
bool paths_check(const struct paths *paths, const uint32_t *flows, struct error *error);

/* Lists a flow's arcs in `arcs`, which has room for one for each switch. Returns how many. */
uint32_t paths_of_flow(const struct plan *plan, const struct fabric *fabric,
                       const struct plan_flow *flow, uint32_t *arcs);

/* Whether every flow of a valid plan takes the route to its receiver's base LID. */
bool paths_are_of_tables(const struct plan *plan, const struct tables *tables);
