/* Chooses between the plan and MPI's own method by how long recent calls took.
 *
 * A process cannot see that a cable has failed or that the tables have changed, and a plan on other
 * routes than its own can be slower than no plan. So the prediction is trusted only while the calls
 * bear it out. All processes record the same times, and so make the same choice. */
#pragma once

#include "a2a/forecast.h"

enum durations_method { DURATIONS_PLAN, DURATIONS_OWN, DURATIONS_METHODS };

enum durations_choice {
    DURATIONS_FOLLOW,
    DURATIONS_COMPARE, /* MPI's own method is being timed */
    DURATIONS_LEAVE,   /* MPI's own method was faster */
};

enum { DURATIONS_LENGTH = 3 };

/* The last calls by one method. */
struct durations_series {
    double slowdowns[DURATIONS_LENGTH]; /* the time divided by the predicted time */
    uint64_t count;
};

/* Calls whose blocks are within a factor of two in size. */
struct durations_class {
    struct durations_series series[DURATIONS_METHODS];
    uint32_t calls_since_plan;
};

/* Start from {0}. */
struct durations {
    struct durations_class classes[2][64]; /* by MPI_IN_PLACE and the logarithm of the size */
    struct durations_series *pending;      /* that of the call which is not yet recorded, or NULL */
    double pending_s;                      /* its predicted time */
    uint64_t elapsed_ns;                   /* its time in this process, which the caller sets */
};

/* Chooses for a call, whose time must be recorded before the next choice. `block` is not 0. */
enum durations_choice durations_choose(struct durations *durations, struct forecast forecast,
                                       uint64_t block, bool in_place);

/* Takes the time of the pending call in the slowest process, if there is such a call. */
void durations_record(struct durations *durations, uint64_t elapsed_ns);
