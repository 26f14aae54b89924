/* What a job gains by a plan: its time beside that of pairwise exchange, which goes to base LIDs.
 * 'a2a-plan compare' prints this, and liba2a-mpi.so decides by it. */
#pragma once

#include "a2a/timing.h"

struct forecast {
    struct timing plan;
    struct timing pairwise;
};

/* Returns the routes of the base LIDs, as tables of LMC 0: the plan's own, or else those that an
 * export would put beside it. Returns NULL if there are none, or if a flow's pair has no route. */
struct tables *forecast_base_tables(const struct plan *plan, const struct fabric *fabric,
                                    struct error *error);

/* Whether MPI's messages can take the plan's routes. The error says why not. */
bool forecast_suits_mpi(const struct plan *plan, const struct tables *base, struct error *error);

struct forecast forecast_make(const struct plan *plan, const struct tables *base,
                              struct timing_job job);

/* Returns the size of a block from which on the plan is as fast as pairwise exchange, or
 * FORECAST_NEVER. */
uint64_t forecast_break_even(struct forecast forecast);

/* Likewise, the size from which liba2a-mpi.so follows the plan. It leaves a margin for the error of
 * the prediction. */
uint64_t forecast_threshold(struct forecast forecast);

#define FORECAST_NEVER UINT64_MAX

/* liba2a-mpi.so follows no plan for smaller blocks. */
enum { FORECAST_BLOCK_MIN = 8192 };
