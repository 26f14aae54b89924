/* Compares the counts of an MPI_Alltoallv with the traffic matrix of a plan. Each process knows
 * only its own counts, so they are summed up in a reduction. */
#pragma once

#include "a2a/mpi/exchange.h"

struct counts_summary {
    uint64_t volume;    /* the most bytes that one process sends */
    uint64_t block_min; /* of a pair's bytes divided by its flows */
    uint64_t block_max;
    uint64_t unplanned; /* the most bytes of a pair that needs the fabric and has no flow */
    uint64_t granule;   /* the least common multiple of the sizes of all datatypes */
};

/* Without a team, only `volume` and `granule` have a meaning. */
struct counts_summary counts_summarise(MPI_Comm comm, const struct team *team,
                                       const struct exchange_call *call);

/* Whether every flow has a block of about the same size, and nothing else crosses the fabric. */
bool counts_agree(const struct counts_summary *summary);
