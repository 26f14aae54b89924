/* Assigns InfiniBand addresses (LIDs) to a plan's flows, and makes the tables that go with them.
 *
 * A switch forwards by the destination's LID alone, so two flows to one host that leave a switch by
 * different cables need different LIDs. A host has 2^LMC of them, from its base LID on. All other
 * traffic goes to base LIDs, so those keep balanced routes, whatever the plan would like. */
#pragma once

#include "a2a/plan.h"

struct lids {
    const struct fabric *fabric;
    uint8_t *offsets;      /* for each flow of the plan, its LID less the base LID */
    uint32_t needed;       /* the least LMC that has room for the offsets; may exceed the highest */
    struct tables *tables; /* set by lids_assign(), unless no LMC has room */
    uint32_t lmc;          /* the fabric's LMC, set by lids_fit() */
    struct fabric *as_built; /* set by lids_reach_failed_parts() */
};

/* Assigns the LIDs of a valid plan, by its own tables or else beside new ones. It fails only if it
 * cannot make those. Start from {0}, and call lids_free() even after a failure. */
bool lids_assign(struct lids *lids, const struct plan *plan, const struct fabric *fabric,
                 struct error *error);
void lids_free(struct lids *lids);

/* Fails with STATUS_NO unless the tables join all live hosts that live cables join, whether or not
 * they take part. */
bool lids_check_reach(const struct lids *lids, struct error *error);

/* What the operator has failed may still work. This gives the tables entries over failed cables,
 * where there is no other way and no credit loop comes of it. Their fabric is then `as_built`. */
void lids_reach_failed_parts(struct lids *lids);

/* Assigns the LIDs of a plan without tables. Only the base LIDs of `base` are taken as they are. */
struct lids lids_assign_beside(const struct plan *plan, const struct tables *base);

/* Returns tables for `lmc`, which is at least `needed`: those of `base`, with the plan's routes.
 * Returns NULL if they would have a credit loop. */
struct tables *lids_make_tables(const struct lids *lids, const struct plan *plan,
                                const struct tables *base, uint32_t lmc, struct error *error);

/* Sets `lmc` to `stated`, or if that is FABRIC_NO_LMC to what the topology shows. Fails with
 * STATUS_NO if the plan needs more, or if the LIDs of the topology do not allow that LMC. */
bool lids_fit(struct lids *lids, uint32_t stated, struct error *error);

/* Fails with STATUS_NO if there are too few LIDs to give all hosts this LMC. */
bool lids_check_room(const struct fabric *fabric, uint32_t lmc, struct error *error);

/* Returns the LMC that the fabric states, or else the highest LMC that the LIDs allow. */
uint32_t lids_fabric_lmc(const struct fabric *fabric);
