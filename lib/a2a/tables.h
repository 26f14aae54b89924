/* Assigns InfiniBand addresses (LIDs) to a plan's flows, and writes the forwarding tables that go
 * with them, for OpenSM. */
#pragma once

#include "a2a/plan.h"
#include "io/output.h"

/* The destination LID of each flow. A switch forwards by that LID alone, so two flows to one host
 * that leave a switch by different cables need different LIDs. A host has 2^LMC of them, from its
 * base LID on. */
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

/* Fails unless the fabric has the GUIDs, LIDs and ports that forwarding tables are made of. */
bool lft_check_fabric(const struct fabric *fabric, struct error *error);

/* Writes linear forwarding tables (LFTs) for OpenSM's file routing. The plan must be valid, and
 * lids_fit() must have succeeded. */
void lft_write(struct output *output, const struct plan *plan, const struct lids *lids);
