/* Packs flows between sites into phases, on any fabric, by local search with ejection chains: a
 * flow without a place ejects another flow, which then looks for a place of its own. A flow is
 * known by its route. */
#pragma once

#include "a2a/routes.h"

struct packer;

/* PACKER_ENDS_ONLY looks only at the first and last cable of a route. */
enum packer_mode { PACKER_EXACT, PACKER_ENDS_ONLY };

struct packer *packer_create(struct routes *routes, enum packer_mode mode, struct random *random);
void packer_destroy(struct packer *packer);

/* Forgets all flows and phases. */
void packer_clear(struct packer *packer);

void packer_add_phases(struct packer *packer, uint32_t count);
uint32_t packer_phases(const struct packer *packer);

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

/* Lists the waiting flows, and returns how many. The list is valid until they change. */
uint32_t packer_waiting(const struct packer *packer, const uint32_t **routes);

/* Lists the flows of a phase, which are at most as many as the hosts. Returns how many. */
uint32_t packer_list(const struct packer *packer, uint32_t phase, uint32_t *routes);
