/* A valid plan in the forms that other programs take. a2a-formats(5) describes them. */
#pragma once

#include "a2a/tables/lids.h"
#include "io/output.h"

/* A row for each flow. */
void csv_export_flows(struct output *output, const struct plan *plan, const struct fabric *fabric);

/* What each rank does in each phase, to be written a rank at a time. Without `lids`, which must
 * fit, those columns are empty. */
struct csv_export_ranks;

struct csv_export_ranks *csv_export_ranks_create(const struct plan *plan,
                                                 const struct fabric *fabric,
                                                 const struct lids *lids);
void csv_export_ranks_destroy(struct csv_export_ranks *ranks);
void csv_export_ranks_write(struct output *output, const struct csv_export_ranks *ranks,
                            uint32_t first, uint32_t count);
