/* The routing graph that the planners work on. A site is a switch with hosts that take part.
 *
 * Routing is up-down: a route may climb, then cross one cable within a level, and then only
 * descend. A search therefore has two states for each switch: 2 * index while the route may still
 * climb, and 2 * index + 1 once it may only descend. If some hosts have no up-down route, the
 * caller may allow detours, which are routes that climb again after they have descended.
 *
 * A cable of several lanes counts as that many cables. The arcs of its first lane have the numbers
 * that they have in the fabric, and those of all further lanes follow. */
#pragma once

#include "a2a/traffic.h"
#include "fabric/adjacency.h"

/* Memory grows with the square of the sites. No real fabric of 8,192 hosts has a quarter as
 * many. */
enum { NETWORK_SITES_MAX = 2048, NETWORK_FAR = UINT16_MAX };

struct network_site {
    uint32_t switch_index;
    uint32_t first; /* its hosts are members[first] and on */
    uint32_t size;
};

enum network_slope { SLOPE_UP, SLOPE_LEVEL, SLOPE_DOWN };

struct network {
    const struct fabric *fabric;
    struct adjacency cables;
    uint32_t arc_count;
    uint32_t *cable_of; /* the fabric's link, for each lane */
    uint8_t *slopes;    /* of each arc */
    struct network_site *sites;
    uint32_t site_count;
    uint16_t *members; /* ranks, site by site */
    uint16_t *site_of; /* the site of each rank */
    uint16_t **hops;   /* the cache of network_hops() */
    struct traffic traffic;
    uint32_t *flows;   /* by sending and receiving rank, or NULL for 1 each */
    uint32_t *demands; /* the flows by sending and receiving site */
    uint16_t height;   /* the highest level */
    bool has_level_cables;
    bool detours;
};

/* The hosts must be connected by live cables. If two of them have no up-down route, the network
 * takes detours. If those are not allowed, it returns NULL with an error that names the two. */
struct network *network_create(const struct fabric *fabric, bool allow_detours,
                               struct error *error);
void network_destroy(struct network *network);

/* Replaces the uniform traffic that a network has at first, and takes over `traffic`. */
void network_set_traffic(struct network *network, struct traffic traffic);

/* Returns for each state the fewest cables to switch `target`, or NETWORK_FAR. */
const uint16_t *network_hops(const struct network *network, uint32_t target);

/* Returns the state after `arc` leads to switch `to`, or FABRIC_NONE if a route may not take it. */
static inline uint32_t network_advance(const struct network *network, uint32_t state, uint32_t arc,
                                       uint32_t to)
{
    enum network_slope slope = network->slopes[arc];
    if (state % 2 && slope != SLOPE_DOWN)
        return FABRIC_NONE;
    return 2 * to + (slope != SLOPE_UP);
}

/* Returns the fabric's arc of which `arc` is a lane. */
static inline uint32_t network_first_lane(const struct network *network, uint32_t arc)
{
    return 2 * network->cable_of[arc / 2] + arc % 2;
}

static inline uint32_t network_tail(const struct network *network, uint32_t arc)
{
    return network->fabric->links[network->cable_of[arc / 2]].ends[arc % 2];
}

static inline uint32_t network_head(const struct network *network, uint32_t arc)
{
    return network_tail(network, arc ^ 1);
}

/* The number of flows from one site to another. */
static inline uint32_t network_demand(const struct network *network, uint32_t from, uint32_t to)
{
    return network->demands[from * network->site_count + to];
}

/* The number of flows from one rank to another. */
static inline uint32_t network_flows(const struct network *network, uint32_t from, uint32_t to)
{
    return network->flows ? network->flows[from * network->fabric->rank_count + to] : 1;
}

/* Returns the number of all flows. */
uint32_t network_flow_count(const struct network *network);

/* Whether the arcs make an up-down route, or the network takes detours. */
bool network_allows(const struct network *network, const uint32_t *arcs, uint32_t length);
