/* Which flow holds each arc in each phase, and how many each site sends and receives. Flows are
 * known by their routes, which cannot occur twice in a phase unless they are empty. */
#pragma once

#include "a2a/routes.h"

/* How the phases from 64 * N on stand, a bit for each, for one route. */
struct board_chances {
    uint64_t free;
    uint64_t blocked[2]; /* in one place, and in two; an end counts as one with its cable */
};

struct board {
    struct routes *routes;
    bool ends_only; /* the middles of routes are not heeded */
    uint32_t phases;
    uint32_t capacity;        /* in phases */
    uint32_t *holders;        /* by phase and arc: the route plus 1 */
    struct board_site *sites; /* by phase and site */
    uint64_t *full; /* by 64 phases and resource: the arcs, and then each site's two ends */
};

struct board board_create(struct routes *routes, bool ends_only);
void board_free(struct board *board);
void board_clear(struct board *board);
void board_add_phases(struct board *board, uint32_t count);

/* The route must have room, or be there. */
void board_put(struct board *board, uint32_t phase, uint32_t route);
void board_take(struct board *board, uint32_t phase, uint32_t route);

struct board_chances board_look(const struct board *board, uint32_t word, uint32_t index);

#define BOARD_NOBODY UINT32_MAX
#define BOARD_SEVERAL (UINT32_MAX - 1)

/* The flow that holds an arc, or BOARD_NOBODY. */
uint32_t board_holder(const struct board *board, uint32_t phase, uint32_t arc);

/* The one flow that holds arcs of the route, BOARD_NOBODY or BOARD_SEVERAL. */
uint32_t board_crossing(const struct board *board, uint32_t phase, uint32_t index);

enum { BOARD_OBSTACLES_MAX = 2 };

/* Lists flows whose leaving would give the route room, at its sites too. Returns how many, or one
 * more than BOARD_OBSTACLES_MAX if they are more. */
uint32_t board_obstacles(struct board *board, uint32_t phase, uint32_t index,
                         uint32_t obstacles[BOARD_OBSTACLES_MAX + 1], struct random *random);

/* Lists the flows of a phase, and returns how many. */
uint32_t board_list(const struct board *board, uint32_t phase, uint32_t *routes);
