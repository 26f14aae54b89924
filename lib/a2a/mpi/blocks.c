#include "a2a/mpi/blocks.h"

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

struct blocks_piece blocks_whole(const struct blocks *blocks, int rank)
{
    return (struct blocks_piece){address(blocks->base, offset_of(blocks, rank)),
                                 count_of(blocks, rank)};
}

/* Returns the number of elements before a piece. */
static int cut_before(const struct blocks *blocks, int count, uint32_t index, uint32_t pieces,
                      uint64_t granule)
{
    if (index == pieces)
        return count;
    uint64_t bytes = (uint64_t)count * blocks->type_size * index / pieces / granule * granule;
    return bytes ? (int)(bytes / blocks->type_size) : 0;
}

struct blocks_piece blocks_cut(const struct blocks *blocks, struct blocks_piece whole,
                               uint32_t index, uint32_t pieces, uint64_t granule)
{
    int first = cut_before(blocks, whole.count, index, pieces, granule);
    int end = cut_before(blocks, whole.count, index + 1, pieces, granule);
    return (struct blocks_piece){address(whole.start, first * blocks->extent), end - first};
}
