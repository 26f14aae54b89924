/* Cuts of the fabric: groups of switches, with the hosts inside and the cables that leave. The
 * flows across a cut must share its cables, which gives the bound of equation 1 in a2a-methods(7).
 *
 * Groups come in layers, and each layer has every switch in exactly one group. In the first layer
 * each switch is alone. In a later one a group is a connected component up to some level, such as a
 * pod. */
#pragma once

#include "a2a/network.h"
#include "a2a/plan.h"

struct cut {
    uint32_t hosts;
    uint32_t cables;  /* live, to switches outside; each lane counts as one */
    uint32_t leaving; /* flows */
    uint32_t entering;
};

struct cuts {
    const struct network *network;
    uint32_t layer_count;
    uint32_t count;
    uint32_t *groups; /* by layer and switch: an index into `items` */
    struct cut *items;
};

struct cuts cuts_create(const struct network *network);
void cuts_free(struct cuts *cuts);

static inline uint32_t cuts_of_switch(const struct cuts *cuts, uint32_t layer, uint32_t node)
{
    return cuts->groups[layer * cuts->network->fabric->switch_count + node];
}

static inline uint32_t cuts_of_rank(const struct cuts *cuts, uint32_t layer, uint32_t rank)
{
    return cuts_of_switch(cuts, layer, cuts->network->fabric->hosts[rank].switch_index);
}

static inline bool cuts_contains(const struct cuts *cuts, uint32_t cut, uint32_t node)
{
    return cuts_of_switch(cuts, cut / cuts->network->fabric->switch_count, node) == cut;
}

/* Returns the fewest phases in which a group's cables can carry its flows to and from the other
 * hosts. */
uint32_t cuts_phases(const struct cuts *cuts, uint32_t cut);

/* A crossing is where a flow leaves or enters a group: twice the cut, plus 1 for entering. */
enum { CUTS_LAYERS_MAX = 6, CUTS_CROSSINGS_MAX = 2 * CUTS_LAYERS_MAX };

/* Lists the crossings of a flow between two ranks, leaving and entering in turn. Returns how
 * many. */
uint32_t cuts_crossings(const struct cuts *cuts, uint32_t from, uint32_t to,
                        uint32_t crossings[CUTS_CROSSINGS_MAX]);

/* Returns a lower bound on the phases for these flows between ranks, from hosts and cuts alone. */
uint32_t cuts_time(const struct cuts *cuts, const struct plan_flow *flows, uint32_t count);
