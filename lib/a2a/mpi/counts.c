#include "a2a/mpi/counts.h"

#include <string.h>
#include <sys/param.h>

/* Returns the least common multiple, or UINT64_MAX if that is too large. */
static uint64_t common_multiple(uint64_t a, uint64_t b)
{
    uint64_t divisor = a, product = 0;
    for (uint64_t rest = b; rest;) {
        uint64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return __builtin_mul_overflow(a / divisor, b, &product) ? UINT64_MAX : product;
}

/* The operation of the reduction. MPI does not promise to align its buffers. */
/* cppcheck-suppress constParameter */
static void merge_summaries(void *from, void *into, int *count, MPI_Datatype *type)
{
    for (size_t i = 0; i < (size_t)*count; i++) {
        struct counts_summary a, b;
        memcpy(&a, (char *)from + i * sizeof a, sizeof a);
        memcpy(&b, (char *)into + i * sizeof b, sizeof b);
        b = (struct counts_summary){MAX(a.volume, b.volume), MIN(a.block_min, b.block_min),
                                    MAX(a.block_max, b.block_max), MAX(a.unplanned, b.unplanned),
                                    common_multiple(a.granule, b.granule)};
        memcpy((char *)into + i * sizeof b, &b, sizeof b);
    }
}

static void add_pair(struct counts_summary *summary, const struct team *team, int rank,
                     uint64_t bytes)
{
    uint32_t flows = team_host_of(team, rank)->flows_to;
    if (flows) {
        summary->block_min = MIN(summary->block_min, bytes / flows);
        summary->block_max = MAX(summary->block_max, bytes / flows);
    } else if (team->places[rank].computer != team->places[team->rank].computer) {
        summary->unplanned = MAX(summary->unplanned, bytes);
    }
}

struct counts_summary counts_summarise(MPI_Comm comm, const struct team *team,
                                       const struct exchange_call *call)
{
    struct counts_summary own = {
        .block_min = UINT64_MAX,
        .granule = common_multiple(call->out.type_size ?: 1, call->in.type_size ?: 1)};
    int size = 0;
    PMPI_Comm_size(comm, &size);
    for (int rank = 0; rank < size; rank++) {
        own.volume += blocks_bytes(&call->out, rank);
        if (team)
            add_pair(&own, team, rank, blocks_bytes(&call->out, rank));
    }
    struct counts_summary all = {.unplanned = 1};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op merge = MPI_OP_NULL;
    PMPI_Type_contiguous(sizeof own, MPI_BYTE, &type);
    PMPI_Type_commit(&type);
    PMPI_Op_create(merge_summaries, true, &merge);
    PMPI_Allreduce(&own, &all, 1, type, merge, comm);
    PMPI_Op_free(&merge);
    PMPI_Type_free(&type);
    return all;
}

bool counts_agree(const struct counts_summary *summary)
{
    return !summary->unplanned && summary->granule <= summary->block_min &&
           summary->block_min >= summary->block_max - summary->block_max / 10;
}
