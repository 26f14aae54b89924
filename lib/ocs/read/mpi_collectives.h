/* Checks the collectives of a trace, and turns each into messages by the algorithms that ocs-mpi(7)
 * states. */
#pragma once

#include "ocs/read/mpi_trace.h"

/* One message. A rank starts all of a round's at once, and waits for them before the next. */
struct mpi_step {
    uint64_t bytes;
    uint16_t peer; /* a rank */
    bool is_send;
    bool ends_round;
};

/* Start from {0}, and free `each`. */
struct mpi_steps {
    struct mpi_step *each;
    uint32_t count;
};

/* Fails unless the members of each communicator make the same calls in the same order. */
bool mpi_collectives_check(const struct mpi_trace *trace);

/* Replaces `steps` with one rank's part in a collective. An immediate one has a single round. */
void mpi_collectives_expand(const struct mpi_trace *trace, const struct mpi_action *action,
                            struct mpi_steps *steps);
