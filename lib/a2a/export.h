/* A valid plan in the forms that other programs take. a2a-formats(5) describes them. */
#pragma once

#include "a2a/lids.h"

/* A row for each flow. */
void export_csv(struct output *output, const struct plan *plan, const struct fabric *fabric);

/* What each rank does in each phase, to be written a rank at a time. Without `lids`, which must
 * fit, those columns are empty. */
struct export_ranks;

struct export_ranks *export_ranks_create(const struct plan *plan, const struct fabric *fabric,
                                         const struct lids *lids);
void export_ranks_destroy(struct export_ranks *ranks);
void export_ranks_write(struct output *output, const struct export_ranks *ranks, uint32_t first,
                        uint32_t count);

/* Whether the topology has the GUIDs, LIDs and ports that forwarding tables are made of. */
bool export_can_forward(const struct fabric *fabric, struct error *error);

/* Forwarding tables for OpenSM's file routing. `lids` must fit. */
void export_lft(struct output *output, const struct plan *plan, const struct lids *lids);

/* The fabric as SVG, with each cable's load. */
void export_svg(struct buf *out, const struct plan *plan, const struct fabric *fabric);
