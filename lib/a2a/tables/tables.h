/* Forwarding tables: for each destination, the cable by which each switch sends to it. A
 * destination is a switch, or one of a host's 2^LMC addresses (LIDs). Its entries form a tree. The
 * tables name cables and nodes by their indexes, so they also exist for a fabric without LIDs. */
#pragma once

#include "fabric/match.h"

/* An entry is an arc, as fabric/adjacency.h has them, or one of these. */
#define TABLES_NONE UINT32_MAX /* the switch drops the packet */
#define TABLES_HERE                                                                                \
    (UINT32_MAX - 1) /* the switch is the destination, or hands the packet to it                   \
                      */

struct tables {
    const struct fabric *fabric;
    uint32_t lmc;
    uint32_t *entries; /* by destination and switch */
};

/* Returns tables in which each destination has TABLES_HERE at its own switch, and no other entry.
 * The fabric's hosts must not be reordered afterwards. */
struct tables *tables_create(const struct fabric *fabric, uint32_t lmc);
void tables_destroy(struct tables *tables);

/* Returns a copy with 2^`lmc` trees for each host. Further ones repeat those that there are. */
struct tables *tables_resize(const struct tables *tables, uint32_t lmc);

/* Returns tables for a newer fabric, with each entry of `old` whose destination, switch and cable
 * are still there. `match` leads from the old fabric to the new. */
struct tables *tables_carry_over(const struct tables *old, const struct match *match,
                                 const struct fabric *fabric, uint32_t lmc);

/* Destination S is switch S. The addresses of the hosts follow the switches. */
static inline uint32_t tables_destination_count(const struct tables *tables)
{
    return tables->fabric->switch_count + (tables->fabric->host_count << tables->lmc);
}

/* Returns the destination of the host's base LID plus `offset`. A host with more LIDs than the
 * tables have uses each tree several times. */
static inline uint32_t tables_address(const struct tables *tables, uint32_t host, uint32_t offset)
{
    return tables->fabric->switch_count + (host << tables->lmc) + offset % (1U << tables->lmc);
}

/* Returns the switch at which a destination's tree ends. */
static inline uint32_t tables_root(const struct tables *tables, uint32_t destination)
{
    const struct fabric *fabric = tables->fabric;
    return destination < fabric->switch_count
               ? destination
               : fabric->hosts[(destination - fabric->switch_count) >> tables->lmc].switch_index;
}

/* Returns a destination's entries, by switch. */
static inline uint32_t *tables_tree(const struct tables *tables, uint32_t destination)
{
    return &tables->entries[(size_t)destination * tables->fabric->switch_count];
}

static inline bool tables_is_arc(uint32_t entry)
{
    return entry < TABLES_HERE;
}

/* Returns the switch that an arc leads to. */
static inline uint32_t tables_next(const struct tables *tables, uint32_t arc)
{
    return tables->fabric->links[arc / 2].ends[!(arc % 2)];
}

/* Lists the arcs from switch `from` to a destination, in `arcs`, which has room for one for each
 * switch. Returns how many, or FABRIC_NONE if the packet is dropped, meets a cable that is down, or
 * goes round in a circle. */
uint32_t tables_trace(const struct tables *tables, uint32_t destination, uint32_t from,
                      uint32_t *arcs);
