/* The work of the one process that reads the plan: it decides whether a communicator can follow the
 * plan and would gain by it, and makes the schedules. It makes no call of MPI. */
#pragma once

#include "a2a/forecast.h"
#include "a2a/mpi/identity.h"
#include "a2a/mpi/schedule.h"

/* The caller sets the first two members. */
struct assessment {
    uint32_t ranks;
    struct identity_place *places; /* room for each rank's */
    uint64_t threshold;            /* the least block that gains by the plan */
    struct forecast forecast;
    bool has_matrix;
    uint32_t phases;
    uint32_t host_count;
    struct schedule_list *schedules; /* by host */
};

/* A `threshold` that is not NULL replaces the predicted one. The error says why the plan is of no
 * use. */
bool assess_plan(struct assessment *assessment, const char *path, const struct identity *identities,
                 const uint64_t *threshold, struct error *error);
void assess_free(struct assessment *assessment);
