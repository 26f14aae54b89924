/* A split is a multicommodity flow in whole numbers: how many of the flows between each two sites
 * take each route, in whatever phase. It fits its number of phases if no arc carries more flows
 * than that. A share is the flows of one pair on one route. */
#pragma once

#include "a2a/routes.h"

struct split_share {
    uint32_t route;
    uint32_t count; /* 0 if the share is unused */
    uint32_t next;  /* the next share of the same pair, or FABRIC_NONE */
};

struct split_arc {
    uint32_t load;
    uint32_t user_count;
    uint32_t *users; /* the shares that use the arc */
};

struct split {
    struct routes *routes;
    uint32_t phases;
    struct split_share *shares;
    uint32_t share_count;
    uint32_t unused;  /* the first in the list of unused shares */
    uint32_t *firsts; /* the first share of each pair */
    struct split_arc *arcs;
};

/* Returns a greedy split, with all flows of a pair on one route. Flows within a site have no
 * share. */
struct split *split_create(struct routes *routes, uint32_t phases, struct random *random);
void split_destroy(struct split *split);

/* These may reallocate `shares`. */
void split_add(struct split *split, uint32_t route, uint32_t count);
void split_remove(struct split *split, uint32_t share, uint32_t count);

/* Returns the share that takes this route, or FABRIC_NONE. */
uint32_t split_find(const struct split *split, uint32_t route);

uint32_t split_highest_load(const struct split *split);

/* Moves flows, to at most `spread` routes for a pair, until the split fits or moves no longer help.
 * Returns whether it fits. */
bool split_rebalance(struct split *split, uint32_t spread, struct random *random);
