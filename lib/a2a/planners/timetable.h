/* Which flow uses each resource in each phase. The resources are receivers, senders, and the two
 * directions of each cable. Unlike occupancy.h, which knows flows only by their sites, a timetable
 * knows each flow's receiver, since forwarding tables route by it.
 *
 * A flow's `from` is a rank. With `by_site` it is a site instead, which sends as many flows at once
 * as it has hosts, and hosts.h picks the senders later. That leaves a search more freedom. */
#pragma once

#include "a2a/plan.h"
#include "a2a/routes.h"

struct timetable {
    const struct routes *routes;
    bool by_site;
    uint32_t phases;
    uint32_t room;      /* in phases; a multiple of 64 */
    uint32_t first_arc; /* the number of the resource of arc 0 */
    uint32_t *starts;   /* for each resource, the sum of the capacities before it */
    uint16_t *holders;  /* by resource, phase and lane: the receiver plus 1, those in use first */
    uint64_t *full;     /* by resource: a bit for each phase */
    struct plan_flow *flows; /* by receiver and phase */
};

struct timetable timetable_create(const struct routes *routes, bool by_site, uint32_t phases);
void timetable_free(struct timetable *table);
void timetable_add_phases(struct timetable *table, uint32_t count);

static inline uint32_t timetable_resource_count(const struct timetable *table,
                                                struct plan_flow flow)
{
    return table->routes->items[flow.route].length + 2U;
}

/* Returns a flow's resources in the order of travel, from its sender to its receiver. */
static inline uint32_t timetable_resource(const struct timetable *table, struct plan_flow flow,
                                          uint32_t index)
{
    const struct network *network = table->routes->network;
    if (index == 0)
        return network->fabric->rank_count + flow.from;
    if (index > table->routes->items[flow.route].length)
        return flow.to;
    return table->first_arc +
           network_first_lane(network, routes_arcs(table->routes, flow.route)[index - 1]);
}

/* Returns a bit for each phase in which a resource is full. Phases that do not exist are full. */
static inline const uint64_t *timetable_full(const struct timetable *table, uint32_t resource)
{
    return &table->full[(size_t)resource * (table->room / 64)];
}

static inline bool timetable_is_full(const struct timetable *table, uint32_t resource,
                                     uint32_t phase)
{
    return timetable_full(table, resource)[phase / 64] >> phase % 64 & 1;
}

/* Returns the flow that a rank receives in a phase, in which it must be full. */
static inline struct plan_flow timetable_flow(const struct timetable *table, uint32_t phase,
                                              uint32_t to)
{
    return table->flows[(size_t)to * table->room + phase];
}

bool timetable_fits(const struct timetable *table, uint32_t phase, struct plan_flow flow);

/* Returns the first phase from `first` on in which a flow fits, or FABRIC_NONE. */
uint32_t timetable_find(const struct timetable *table, struct plan_flow flow, uint32_t first);

void timetable_put(struct timetable *table, uint32_t phase, struct plan_flow flow);
struct plan_flow timetable_take(struct timetable *table, uint32_t phase, uint32_t to);

enum { TIMETABLE_CONFLICTS_MAX = 3 };

/* Lists the receivers of flows whose removal would make room for `flow`. Returns how many, or
 * TIMETABLE_CONFLICTS_MAX + 1 if there are more than that limit. */
uint32_t timetable_conflicts(const struct timetable *table, uint32_t phase, struct plan_flow flow,
                             uint16_t conflicts[TIMETABLE_CONFLICTS_MAX], struct random *random);

/* Adds the flows to a plan, and leaves out the phases that are empty. */
void timetable_fill(const struct timetable *table, struct plan *plan);
