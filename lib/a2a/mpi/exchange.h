/* Carries out a team's schedule. In a flow, every process of one host sends to every process of the
 * other. Pairs that have no flow, such as those within a host, exchange their blocks directly. */
#pragma once

#include "a2a/mpi/blocks.h"
#include "a2a/mpi/team.h"

/* The buffers of a call. For MPI_IN_PLACE, `out` is the same as `in`. */
struct exchange_call {
    struct blocks out;
    struct blocks in;
    bool in_place;
    uint64_t granule; /* for blocks_cut(); the same in all processes */
    uint64_t volume;  /* for MPI_IN_PLACE, the most bytes that any process sends */
};

/* It is collective, and sets `status` to MPI's error code. If some process cannot make the copy
 * that MPI_IN_PLACE needs, all return false and have sent nothing. */
bool exchange_run(const struct team *team, const struct exchange_call *call, int *status);
