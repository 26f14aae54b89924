/* Which flow holds each arc in each phase, and how many each site sends and receives. Flows are
 * known by their routes, which cannot occur twice in a phase unless they are empty. */
#pragma once

#include "a2a/routes.h"

/* How the phases from 64 * N on stand, a bit for each, for one route. */
struct occupancy_phases {
    uint64_t free;
    uint64_t blocked[2]; /* in one place, and in two; an end counts as one with its cable */
};

struct occupancy {
    struct routes *routes;
    bool ends_only; /* the middles of routes are not heeded */
    uint32_t phases;
    uint32_t capacity;            /* in phases */
    uint32_t *holders;            /* by phase and arc: the route plus 1 */
    struct occupancy_site *sites; /* by phase and site */
    uint64_t *full; /* by 64 phases and resource: the arcs, and then each site's two ends */
};

struct occupancy occupancy_create(struct routes *routes, bool ends_only);
void occupancy_free(struct occupancy *occupancy);
void occupancy_clear(struct occupancy *occupancy);
void occupancy_add_phases(struct occupancy *occupancy, uint32_t count);

/* The route must have room, or be there. */
void occupancy_add(struct occupancy *occupancy, uint32_t phase, uint32_t route);
void occupancy_remove(struct occupancy *occupancy, uint32_t phase, uint32_t route);

struct occupancy_phases occupancy_probe(const struct occupancy *occupancy, uint32_t word,
                                        uint32_t index);

#define OCCUPANCY_NONE UINT32_MAX
#define OCCUPANCY_SEVERAL (UINT32_MAX - 1)

/* The flow that holds an arc, or BOARD_NOBODY. */
uint32_t occupancy_holder(const struct occupancy *occupancy, uint32_t phase, uint32_t arc);

/* The one flow that holds arcs of the route, BOARD_NOBODY or BOARD_SEVERAL. */
uint32_t occupancy_crossing(const struct occupancy *occupancy, uint32_t phase, uint32_t index);

enum { OCCUPANCY_CONFLICTS_MAX = 2 };

/* Lists flows whose leaving would give the route room, at its sites too. Returns how many, or one
 * more than BOARD_OBSTACLES_MAX if they are more. */
uint32_t occupancy_conflicts(struct occupancy *occupancy, uint32_t phase, uint32_t index,
                             uint32_t conflicts[OCCUPANCY_CONFLICTS_MAX + 1],
                             struct random *random);

/* Lists the flows of a phase, and returns how many. */
uint32_t occupancy_list(const struct occupancy *occupancy, uint32_t phase, uint32_t *routes);
