#include "a2a/mpi/blocks.h"

#include <stdlib.h>
#include <sys/param.h>

static int count_of(const struct blocks *blocks, int rank)
{
    return blocks->counts ? blocks->counts[rank] : blocks->count;
}

static MPI_Aint offset_of(const struct blocks *blocks, int rank)
{
    return blocks->extent *
           (blocks->counts ? blocks->displacements[rank] : (MPI_Aint)rank * blocks->count);
}

/* The base may be MPI_BOTTOM, a null pointer, to which C cannot add. */
static void *address(const void *base, MPI_Aint offset)
{
    return (void *)((uintptr_t)base + (uintptr_t)offset); /* NOLINT(performance-no-int-to-ptr) */
}

bool blocks_measure(struct blocks *blocks)
{
    MPI_Aint lower_bound = 0;
    MPI_Count size = 0;
    if (blocks->base == MPI_IN_PLACE || blocks->type == MPI_DATATYPE_NULL || blocks->count < 0 ||
        PMPI_Type_size_x(blocks->type, &size) != MPI_SUCCESS ||
        PMPI_Type_get_extent(blocks->type, &lower_bound, &blocks->extent) != MPI_SUCCESS)
        return false;
    blocks->type_size = (uint64_t)size;
    return true;
}

uint64_t blocks_bytes(const struct blocks *blocks, int rank)
{
    return (uint64_t)count_of(blocks, rank) * blocks->type_size;
}

/* Returns the number of elements before a piece. */
static int cut_before(const struct blocks *blocks, int rank, uint32_t index, uint32_t pieces,
                      uint64_t granule)
{
    if (index == pieces)
        return count_of(blocks, rank);
    uint64_t bytes = blocks_bytes(blocks, rank) * index / pieces / granule * granule;
    return bytes ? (int)(bytes / blocks->type_size) : 0;
}

struct blocks_piece blocks_cut(const struct blocks *blocks, int rank, uint32_t index,
                               uint32_t pieces, uint64_t granule)
{
    int first = cut_before(blocks, rank, index, pieces, granule);
    return (struct blocks_piece){
        address(blocks->base, offset_of(blocks, rank) + first * blocks->extent),
        cut_before(blocks, rank, index + 1, pieces, granule) - first};
}

void *blocks_allocate_twin(const struct blocks *blocks, int ranks, struct blocks *twin)
{
    /* The offsets of the lowest and the highest element. An extent may be negative. */
    MPI_Aint lowest = 0, highest = 0;
    bool any = false;
    for (int rank = 0; rank < ranks; rank++) {
        if (!count_of(blocks, rank))
            continue;
        MPI_Aint first = offset_of(blocks, rank);
        MPI_Aint last = first + (count_of(blocks, rank) - 1) * blocks->extent;
        lowest = MIN(any ? lowest : first, MIN(first, last));
        highest = MAX(any ? highest : first, MAX(first, last));
        any = true;
    }
    MPI_Aint start = 0, size = 0;
    PMPI_Type_get_true_extent(blocks->type, &start, &size);
    void *memory = malloc((size_t)MAX(highest - lowest + size, 1));
    *twin = *blocks;
    twin->base = address(memory, -(lowest + start));
    return memory;
}
