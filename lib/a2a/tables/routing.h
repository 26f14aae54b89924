/* Routes a fabric: makes forwarding tables that reach every LID, have no credit loop, and spread an
 * all-to-all exchange among all hosts as evenly as they can. See a2a-methods(7). */
#pragma once

#include "a2a/tables/tables.h"

/* The limit on destinations times switches. */
enum { ROUTING_ENTRIES_MAX = 1 << 28 };

/* How a fabric differs from the one for which we made its last tables. */
enum routing_change {
    ROUTING_OTHER, /* it has lost parts, or the tables are not ours */
    ROUTING_SAME,  /* the tables are not balanced again, which could gain only by luck */
    ROUTING_GROWN, /* it has gained cables or hosts, so fresh tables may be in better order */
};

/* `match` leads from the old fabric to the new. */
enum routing_change routing_change_of(const struct match *match, const struct fabric *old,
                                      const struct fabric *new);

/* Start from {0}. */
struct routing_request {
    uint32_t lmc;
    const struct tables *start; /* of the same fabric, to be repaired; NULL for d-mod-k routes */
    enum routing_change change; /* since `start` was made */
    bool detours;               /* take shortest paths, which may form credit loops */

    /* With `for_plan`, a plan's flows are spread too, by further LIDs and by the entries that
     * have to change anyway. */
    bool for_plan;
    const uint32_t *flows; /* by sending and receiving rank, or NULL for 1 each */
    uint32_t phases;       /* the plan's lower bound, below which there is nothing to gain */
};

/* The switches must have their levels. Returns NULL if the tables would be too large, or if there
 * is no way to avoid a credit loop. */
struct tables *routing_make(const struct fabric *fabric, const struct routing_request *request,
                            struct error *error);
