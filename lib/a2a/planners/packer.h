/* Packs flows between sites into phases, on any fabric, by local search with ejection chains: a
 * flow without a place ejects another flow, which then looks for a place of its own. A flow is
 * known by its route. */
#pragma once

#include "a2a/planners/occupancy.h"

struct packer_place {
    uint32_t phase;
    uint32_t route;
};

/* The phases in which one route is blocked, but could eject another flow. */
struct packer_candidate {
    uint64_t phases;
    uint32_t word;
    uint32_t route;
};

struct packer {
    struct occupancy occupancy;
    struct random *random;
    uint32_t *waiting; /* the flows without a place */
    uint32_t waiting_count;
    struct packer_candidate *candidates[2];
    uint32_t candidate_counts[2];
    struct packer_place newest; /* the last placement, which the next step must not undo */
    uint64_t probes;
};

/* PACKER_ENDS_ONLY looks only at the first and last cable of a route. */
enum packer_mode { PACKER_EXACT, PACKER_ENDS_ONLY };

struct packer packer_create(struct routes *routes, enum packer_mode mode, struct random *random);
void packer_free(struct packer *packer);

/* Forgets all flows, and starts again with this many empty phases. */
void packer_reset(struct packer *packer, uint32_t phases);

/* Adds a flow, which waits for a place. */
void packer_add(struct packer *packer, uint32_t route);

/* Adds flows to an empty phase, changing only the middles of their routes. Those that do not fit
 * wait. No site may have more of them than hosts. Reorders `routes`. */
void packer_seed(struct packer *packer, uint32_t phase, uint32_t *routes, uint32_t count);

/* Limits on the probes, of some 10 ns each, since the number of waiting flows last fell. */
struct packer_limits {
    uint32_t eject_two; /* beyond this, a flow may eject two others */
    uint32_t stop;
};

/* Places waiting flows, and returns whether all are placed. */
bool packer_place(struct packer *packer, struct packer_limits limits);
