/* Chooses between the plan and MPI's own method by how long recent calls took.
 *
 * A process cannot see that a cable has failed or that the tables have changed, and a plan on other
 * routes than its own can be slower than no plan. So the prediction is trusted only while the calls
 * bear it out. All processes have the same history, and so make the same choice. */
#pragma once

#include "a2a/timing.h"

enum history_method { HISTORY_PLAN, HISTORY_OWN, HISTORY_METHODS };

enum history_choice {
    HISTORY_FOLLOW,
    HISTORY_COMPARE, /* the plan is slower than predicted, so MPI's own method is being timed */
    HISTORY_LEAVE,   /* MPI's own method was faster */
};

enum { HISTORY_LENGTH = 3 };

/* The last calls by one method. */
struct history_series {
    double slowdowns[HISTORY_LENGTH]; /* the time divided by the predicted time */
    uint64_t count;
};

/* Calls whose blocks are within a factor of two in size. */
struct history_class {
    struct history_series series[HISTORY_METHODS];
    uint32_t calls_since_plan;
};

/* Start from {0}. */
struct history {
    struct history_class classes[2][64]; /* by MPI_IN_PLACE and the logarithm of the size */
    struct history_series *pending;      /* that of the call which is not yet recorded, or NULL */
    double pending_s;                    /* its predicted time */
    uint64_t elapsed_ns;                 /* its time in this process, which the caller sets */
};

/* Chooses for a call, whose time must be recorded before the next choice. `block` is not 0. */
enum history_choice history_choose(struct history *history,
                                   const struct timing predicted[static HISTORY_METHODS],
                                   uint64_t block, bool in_place);

/* Takes the time of the pending call in the slowest process, if there is such a call. */
void history_record(struct history *history, uint64_t elapsed_ns);
