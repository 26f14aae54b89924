/* Writes a valid plan as CSV, for `export --as csv` and `--as rank`. See a2a-formats(5). */
#pragma once

#include "a2a/lids.h"
#include "io/output.h"

/* Writes a row for each flow. */
void csv_export_flows(struct output *output, const struct plan *plan, const struct fabric *fabric);

/* What each rank does in each phase, indexed so that ranks can be written one at a time. */
struct csv_export_ranks {
    const struct fabric *fabric;
    const struct lids *lids;
    uint32_t phases;
    struct csv_export_row {
        uint16_t peer, source; /* ranks plus 1, or 0 for none */
        uint8_t lid_offset;
    } * rows; /* by rank and phase; the caller frees them */
};

/* If `lids` is NULL, the columns for LIDs are empty. Otherwise lids_fit() must have succeeded. */
struct csv_export_ranks csv_export_ranks_create(const struct plan *plan,
                                                const struct fabric *fabric,
                                                const struct lids *lids);

/* Writes the rows of `count` ranks, from rank `first` on. */
void csv_export_ranks_write(struct output *output, const struct csv_export_ranks *ranks,
                            uint32_t first, uint32_t count);
