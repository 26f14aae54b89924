/* One side of a call: a buffer that has a block for each rank. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

struct blocks {
    const void *base;
    MPI_Datatype type;
    int count;                /* of each block, unless there are `counts` */
    const int *counts;        /* for MPI_Alltoallv, or else NULL */
    const int *displacements; /* likewise */
    MPI_Aint extent;          /* these two are set by blocks_measure() */
    uint64_t type_size;
};

/* Part of a block, as a call of MPI takes it. */
struct blocks_piece {
    void *start;
    int count;
};

/* Returns false for arguments that the MPI library should be left to refuse. */
bool blocks_measure(struct blocks *blocks);

uint64_t blocks_bytes(const struct blocks *blocks, int rank);

struct blocks_piece blocks_whole(const struct blocks *blocks, int rank);

/* Cuts `whole` into `pieces` of nearly equal size, and returns piece `index`. The cuts are at
 * multiples of `granule` bytes, which is a multiple of the size of the type if there are any. */
struct blocks_piece blocks_cut(const struct blocks *blocks, struct blocks_piece whole,
                               uint32_t index, uint32_t pieces, uint64_t granule);
