/* A switch forwards by destination LID alone, so two flows to one host that leave a switch by
 * different cables must go to different LIDs. A host has 2^LMC of them, from its base LID on. */
#pragma once

#include "a2a/plan.h"

struct lids {
    const struct fabric *fabric;
    uint32_t *routes; /* by receiver and sender */
    uint8_t *offsets; /* likewise: from the base LID */
    uint32_t needed;  /* the least LMC that has room for them */
    uint32_t lmc;     /* the fabric's */
};

/* The plan must be valid. */
struct lids lids_assign(const struct plan *plan, const struct fabric *fabric);
void lids_free(struct lids *lids);

/* Settles the fabric's LMC: `stated`, or if that is FABRIC_NO_LMC what the topology shows. It is
 * STATUS_NO if that is too small, or the topology's LIDs do not allow it. */
bool lids_fit(struct lids *lids, uint32_t stated, struct error *error);

/* How many LIDs a host has, once they fit. */
uint32_t lids_count(const struct lids *lids, uint32_t host);
