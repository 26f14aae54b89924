/* Assigns each flow a destination LID, which is an InfiniBand address. A switch forwards by that
 * LID alone, so two flows to one host that leave a switch by different cables need different LIDs.
 * A host has 2^LMC of them, from its base LID on. */
#pragma once

#include "a2a/plan.h"

struct lids {
    const struct fabric *fabric;
    uint32_t *routes; /* by receiver and sender */
    uint8_t *offsets; /* likewise, each flow's LID less the base LID */
    uint32_t needed;  /* the least LMC that has room for the offsets */
    uint32_t lmc;     /* the fabric's LMC, set by lids_fit() */
};

/* The plan must be valid. */
struct lids lids_assign(const struct plan *plan, const struct fabric *fabric);
void lids_free(struct lids *lids);

/* Sets `lmc` to `stated`, or if that is FABRIC_NO_LMC to what the topology shows. Fails with
 * STATUS_NO if the plan needs more, or if the LIDs of the topology do not allow that LMC. */
bool lids_fit(struct lids *lids, uint32_t stated, struct error *error);

/* Returns the number of LIDs that a host has. Call lids_fit() first. */
uint32_t lids_count(const struct lids *lids, uint32_t host);
