/* The candidate routes between sites, from which the planners choose. A depth-first search finds
 * them when they are first asked for. A route is known by its index. */
#pragma once

#include "a2a/network.h"
#include "base/random.h"

struct routes_range {
    uint32_t first;
    uint32_t count;
};

struct route {
    uint32_t start; /* in `arcs` */
    uint16_t length;
    uint16_t from; /* sites */
    uint16_t to;
    struct routes_range variants; /* set by routes_variants() */
};

/* The state of the depth-first search. */
struct routes_search {
    uint32_t quota;
    uint32_t slack; /* how much longer than the shortest a route may be */
    uint32_t from;
    uint32_t to;
    uint32_t target;   /* the switch to reach */
    uint32_t last_arc; /* the arc that follows the target, or FABRIC_NONE */
    const uint16_t *hops;
    uint32_t *path;
    bool *visited;
    struct adjacency_step *stack; /* the steps still to try, of each switch on the path */
};

/* Each call that adds routes may move `items` and `arcs`. */
struct routes {
    const struct network *network;
    struct route *items;
    uint32_t count;
    uint32_t *arcs;
    uint32_t arc_count;
    struct routes_range *between; /* for each pair of sites */
    bool partial;                 /* some allowed route may have been left out */
    struct random random;
    struct routes_search search;
};

struct routes *routes_create(const struct network *network, uint64_t seed);
void routes_destroy(struct routes *routes);

uint32_t routes_add(struct routes *routes, uint32_t from, uint32_t to, const uint32_t *arcs,
                    uint32_t length);

/* Returns the short routes from one site to another, or a sample if there are many. There is at
 * least one. The route from a site to itself is empty. */
struct routes_range routes_between(struct routes *routes, uint32_t from, uint32_t to);

/* Returns the routes that have the same first and last cable as `route`, or a sample of them. */
struct routes_range routes_variants(struct routes *routes, uint32_t route);

bool routes_equal(const struct routes *routes, uint32_t a, uint32_t b);

static inline const uint32_t *routes_arcs(const struct routes *routes, uint32_t route)
{
    return &routes->arcs[routes->items[route].start];
}

static inline uint32_t routes_pair(const struct routes *routes, uint32_t route)
{
    return routes->items[route].from * routes->network->site_count + routes->items[route].to;
}
