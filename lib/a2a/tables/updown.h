/* The entries that up-down routing allows in forwarding tables. A switch cannot tell how a packet
 * came to it, so one that can reach the destination by descending must descend. Any other switch
 * climbs, or crosses one cable within its level to a switch that can descend. Tables that keep to
 * these entries have no credit loop.
 *
 * With detours, an entry is allowed if it is on a shortest path, whatever the levels. */
#pragma once

#include "fabric/adjacency.h"

enum { UPDOWN_FAR = UINT16_MAX };

/* How one switch reaches a root, which is the switch at which a destination's tree ends. */
struct updown_reach {
    uint16_t hops; /* or UPDOWN_FAR if it has no allowed route */
    bool descends;
};

struct updown {
    const struct fabric *fabric;
    struct adjacency cables; /* the live ones */
    bool detours;
    uint32_t *highest_first;       /* the switches */
    struct updown_reach **reaches; /* the cache of updown_reaches() */
};

struct updown updown_create(const struct fabric *fabric, bool detours);
void updown_free(struct updown *updown);

/* Returns how each switch reaches `root`. */
const struct updown_reach *updown_reaches(const struct updown *updown, uint32_t root);

/* Whether switch `from` may send to its neighbour `to`, on the way to the root of `reaches`. */
static inline bool updown_allows(const struct updown *updown, const struct updown_reach *reaches,
                                 uint32_t from, uint32_t to)
{
    if (updown->detours)
        return reaches[to].hops < reaches[from].hops;
    int rise = updown->fabric->switches[to].level - updown->fabric->switches[from].level;
    if (reaches[from].descends)
        return rise < 0 && reaches[to].descends;
    return rise > 0 ? reaches[to].hops != UPDOWN_FAR : rise == 0 && reaches[to].descends;
}
