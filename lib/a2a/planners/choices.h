/* The routes among which a flow may choose: those that forwarding tables give to the LIDs of its
 * receiver, or else all short routes between its sites. */
#pragma once

#include "a2a/routes.h"
#include "a2a/tables/tables.h"

struct choices {
    struct routes *routes;
    struct routes_range *by_tables; /* by site and receiving rank, or NULL for any routes */
    bool has_detours;               /* the tables give some route that is not up-down */
};

/* Takes the routes to the first `lids` LIDs of each host. Fails with STATUS_NO if the tables do not
 * lead a flow to its receiver's base LID. Call choices_free() even then. */
bool choices_from_tables(struct choices *choices, const struct tables *tables, uint32_t lids,
                         struct error *error);
void choices_free(struct choices *choices);

/* This may add routes. */
static inline struct routes_range choices_of(const struct choices *choices, uint32_t site,
                                             uint32_t to)
{
    const struct network *network = choices->routes->network;
    return choices->by_tables ? choices->by_tables[site * network->fabric->rank_count + to]
                              : routes_between(choices->routes, site, network->site_of[to]);
}

/* Returns the choice that has these arcs, or FABRIC_NONE. */
uint32_t choices_find(const struct choices *choices, struct routes_range range,
                      const uint32_t *arcs, uint32_t length);

/* Returns the phases that the busiest cable needs if each flow takes its first choice. */
uint32_t choices_highest_load(const struct choices *choices);
