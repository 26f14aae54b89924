/* How many of the flows between each two sites take each route, without regard to when. A split
 * fits its number of phases if no arc carries more flows than that. */
#pragma once

#include "a2a/routes.h"

struct split_share {
    uint32_t route;
    uint32_t count; /* 0 if the share is unused */
    uint32_t next;  /* of the same pair, or FABRIC_NONE */
};

struct split_arc {
    uint32_t load;
    uint32_t user_count;
    uint32_t *users; /* shares */
};

struct split {
    struct routes *routes;
    uint32_t phases;
    struct split_share *shares;
    uint32_t share_count;
    uint32_t unused;  /* a list of shares */
    uint32_t *firsts; /* each pair's list */
    struct split_arc *arcs;
};

/* A first try, with all the flows of a pair on one route. Those within a site have no share. */
struct split *split_create(struct routes *routes, uint32_t phases, struct random *random);
void split_destroy(struct split *split);

/* Each may move `shares`. */
void split_add(struct split *split, uint32_t route, uint32_t count);
void split_remove(struct split *split, uint32_t share, uint32_t count);

/* The share that takes this route, or FABRIC_NONE. */
uint32_t split_find(const struct split *split, uint32_t route);

uint32_t split_highest_load(const struct split *split);
