/* The flows that forwarding tables put on each cable, kept up to date as entries change. They are
 * counted for one LID of each host, and for up to two demands at once: that of all hosts, and that
 * of a plan. */
#pragma once

#include "a2a/tables/tables.h"

enum { LOADS_DEMANDS_MAX = 2 };

struct loads_demand {
    uint32_t *through; /* by host and switch: the flows to that host that start or pass there */
    int64_t *flows;    /* on each arc */
    int64_t target;    /* the flows in each lane of an arc beyond which it is overloaded */
};

struct loads {
    struct tables *tables;
    uint32_t offset; /* from the base LID */
    struct loads_demand demands[LOADS_DEMANDS_MAX];
    uint32_t demand_count;
};

/* Adds a demand. `starts` has, by host and switch, the flows from that switch to that host, and is
 * taken over. Each tree must lead to its host from every switch that has an entry. */
void loads_add_demand(struct loads *loads, uint32_t *starts);
void loads_free(struct loads *loads);

static inline uint32_t *loads_tree(const struct loads *loads, uint32_t host)
{
    return tables_tree(loads->tables, tables_address(loads->tables, host, loads->offset));
}

static inline uint32_t *loads_through(const struct loads *loads, uint32_t demand, uint32_t host)
{
    return &loads->demands[demand].through[(size_t)host * loads->tables->fabric->switch_count];
}

/* Returns the flows on an arc beyond its target, which is below 0 if it has room. */
static inline int64_t loads_excess(const struct loads *loads, uint32_t demand, uint32_t arc)
{
    return loads->demands[demand].flows[arc] -
           loads->demands[demand].target * fabric_lanes(&loads->tables->fabric->links[arc / 2]);
}

/* Returns the most flows in a lane of any arc, rounded up. */
int64_t loads_highest(const struct loads *loads, uint32_t demand);

/* Takes the flows that pass switch `node` off the rest of their way to `host`, for a `sign` of -1,
 * or puts them on it for 1. The switch's entry may be changed in between. Returns the change in the
 * total overload. */
int64_t loads_shift(struct loads *loads, uint32_t host, uint32_t node, int sign);
