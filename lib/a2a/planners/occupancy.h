/* The table in which packer.h records which flow uses each arc in each phase, and how many flows
 * each site sends and receives. A flow is identified by the index of its route. A route can occur
 * only once in a phase, unless it stays within a site and so has no arcs. */
#pragma once

#include "a2a/routes.h"

/* Where one route fits, with a bit for each of 64 phases. */
struct occupancy_phases {
    uint64_t free;
    uint64_t blocked[2]; /* at one arc, and at two; a site counts as one with its cable */
};

struct occupancy {
    struct routes *routes;
    bool ends_only; /* only the first and last arc of a route count */
    uint32_t phases;
    uint32_t capacity;            /* in phases */
    uint32_t *holders;            /* by phase and arc: the route plus 1 */
    struct occupancy_site *sites; /* by phase and site */
    uint64_t *full;               /* a bit for each phase; by word, and then arc or end of a site */
};

struct occupancy occupancy_create(struct routes *routes, bool ends_only);
void occupancy_free(struct occupancy *occupancy);
void occupancy_add_phases(struct occupancy *occupancy, uint32_t count);

/* Adds route `index` to a phase that it fits, for a `change` of 1, or removes it for -1. */
void occupancy_change(struct occupancy *occupancy, uint32_t phase, uint32_t index, int change);

/* Tests route `index` against the 64 phases from 64 * `word` on. */
struct occupancy_phases occupancy_probe(const struct occupancy *occupancy, uint32_t word,
                                        uint32_t index);

#define OCCUPANCY_NONE UINT32_MAX
#define OCCUPANCY_SEVERAL (UINT32_MAX - 1)

/* Returns the flow that holds an arc, or OCCUPANCY_NONE. */
uint32_t occupancy_holder(const struct occupancy *occupancy, uint32_t phase, uint32_t arc);

/* Returns the one flow that holds arcs of the route, or OCCUPANCY_NONE, or OCCUPANCY_SEVERAL. */
uint32_t occupancy_crossing(const struct occupancy *occupancy, uint32_t phase, uint32_t index);

enum { OCCUPANCY_CONFLICTS_MAX = 2 };

/* Lists flows whose removal would make room for the route, on its arcs and at its sites. Returns
 * how many, or OCCUPANCY_CONFLICTS_MAX + 1 if there are more than that limit. */
uint32_t occupancy_conflicts(struct occupancy *occupancy, uint32_t phase, uint32_t index,
                             uint32_t conflicts[OCCUPANCY_CONFLICTS_MAX + 1],
                             struct random *random);

/* Lists the flows of a phase, which are at most as many as the hosts. Returns how many. */
uint32_t occupancy_list(const struct occupancy *occupancy, uint32_t phase, uint32_t *routes);
