/* MPI_Alltoall and MPI_Alltoallv as liba2a-mpi.so has them. Each follows the plan, or calls the MPI
 * library's own function by its PMPI name. All processes of a communicator make the same choice.
 * See a2a-mpi(7). */
#include <sys/param.h>

#include "a2a/mpi/counts.h"
#include "a2a/mpi/notice.h"
#include "a2a/mpi/watch.h"

#define EXPORTED __attribute__((visibility("default")))

/* It takes a reduction to learn whether an MPI_Alltoallv can follow the plan. After SAMPLE_FIRST
 * calls in a row that could not, fewer and fewer pay for one, down to one in SAMPLE_INTERVAL. */
enum { SAMPLE_FIRST = 8, SAMPLE_INTERVAL = 64 };

static int rank_in(MPI_Comm comm)
{
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    return rank;
}

/* Both groups of an intercommunicator have a rank 0. The one that is first in MPI_COMM_WORLD
 * speaks. */
static bool speaks_for_both_groups(MPI_Comm comm)
{
    if (rank_in(comm) != 0)
        return false;
    MPI_Group remote = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
    int first = 0, other = MPI_UNDEFINED;
    PMPI_Comm_remote_group(comm, &remote);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(remote, 1, &first, world, &other);
    PMPI_Group_free(&remote);
    PMPI_Group_free(&world);
    return other == MPI_UNDEFINED || rank_in(MPI_COMM_WORLD) < other;
}

/* Completes `call`, and returns whether it is of a kind that could follow a plan. */
static bool prepare(struct exchange_call *call, MPI_Comm comm)
{
    int is_inter = 0, size = 0;
    if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS)
        return false;
    if (is_inter && speaks_for_both_groups(comm))
        notice_fall_back("a plan does not cover an intercommunicator");
    PMPI_Comm_size(comm, &size);
    call->granule = 1;
    call->in_place = call->out.base == MPI_IN_PLACE;
    if (call->in_place)
        call->out = call->in;
    return !is_inter && size > 1 && blocks_measure(&call->in) && blocks_measure(&call->out);
}

static int call_own_method(const struct exchange_call *call, MPI_Comm comm)
{
    const struct blocks *out = &call->out, *in = &call->in;
    const void *source = call->in_place ? MPI_IN_PLACE : out->base;
    if (in->counts)
        return PMPI_Alltoallv(source, out->counts, out->displacements, out->type, (void *)in->base,
                              in->counts, in->displacements, in->type, comm);
    return PMPI_Alltoall(source, out->count, out->type, (void *)in->base, in->count, in->type,
                         comm);
}

static int call_plan(const struct watch *watch, const struct exchange_call *call)
{
    int status = MPI_SUCCESS;
    if (!exchange_run(watch->team, call, &status)) {
        if (watch->rank == 0)
            notice_fall_back("MPI_IN_PLACE would need too large a copy of the blocks");
        return call_own_method(call, watch->comm);
    }
    if (status != MPI_SUCCESS)
        PMPI_Comm_call_errhandler(watch->comm, status);
    return status;
}

/* Makes a call that the plan covers, by the faster method. Returns false if its blocks are too
 * small, and it is still to be made. */
static bool follow(const struct watch *watch, struct exchange_call *call, uint64_t block,
                   int *status)
{
    struct team *team = watch->team;
    if (block < team->verdict.threshold) {
        if (watch->rank == 0)
            notice_fall_back("the plan gains nothing for blocks under %ju bytes",
                             (uintmax_t)team->verdict.threshold);
        return false;
    }
    if (call->in_place && !call->volume) {
        struct counts_summary counts = counts_summarise(watch->comm, NULL, call);
        call->granule = counts.granule;
        call->volume = counts.volume;
    }
    enum durations_choice choice =
        team->verdict.is_forced
            ? DURATIONS_FOLLOW
            : durations_choose(&team->durations, team->verdict.forecast, block, call->in_place);
    if (choice == DURATIONS_LEAVE && watch->rank == 0)
        notice_fall_back("it has been faster than the plan, which may be stale");
    double start_s = PMPI_Wtime();
    *status =
        choice == DURATIONS_FOLLOW ? call_plan(watch, call) : call_own_method(call, watch->comm);
    team->durations.elapsed_ns = (uint64_t)(MAX(PMPI_Wtime() - start_s, 0) * 1e9);
    return true;
}

static bool has_matrix(const struct watch *watch)
{
    return watch->team && watch->team->verdict.has_matrix;
}

/* The standard has every block be of one size, so small ones need no communication to agree. */
static bool try_alltoall(struct exchange_call *call, MPI_Comm comm, int *status)
{
    uint64_t block = blocks_bytes(&call->in, 0);
    if (block < FORECAST_BLOCK_MIN) {
        if (rank_in(comm) == 0)
            notice_fall_back("no plan is used for blocks under %d bytes", FORECAST_BLOCK_MIN);
        return false;
    }
    struct watch *watch = watch_of(comm);
    watch_update(watch, block * (uint64_t)watch->size,
                 watch->team && !has_matrix(watch) && block >= watch->team->verdict.threshold);
    if (has_matrix(watch) && watch->rank == 0)
        notice_fall_back("the plan has a traffic matrix, so it is not for MPI_Alltoall");
    return watch->team && !has_matrix(watch) && follow(watch, call, block, status);
}

/* Returns for how many calls this one is a sample, or 0. */
static uint64_t sample_weight(uint64_t call)
{
    if (call > SAMPLE_INTERVAL)
        return call % SAMPLE_INTERVAL ? 0 : SAMPLE_INTERVAL;
    return call <= SAMPLE_FIRST ? 1 : powerof2(call) ? call / 2 : 0;
}

static bool try_alltoallv(struct exchange_call *call, MPI_Comm comm, int *status)
{
    struct watch *watch = watch_of(comm);
    uint64_t weight = sample_weight(++watch->calls);
    if (!weight || watch->next_look == UINT64_MAX)
        return false;
    struct counts_summary counts = counts_summarise(comm, watch->team, call);
    bool would_follow =
        watch->team && counts_agree(&counts) && counts.block_max >= watch->team->verdict.threshold;
    if (watch_update(watch, weight * counts.volume, would_follow) && watch->team)
        counts = counts_summarise(comm, watch->team, call);
    if (!watch->team)
        return false;
    if (!counts_agree(&counts)) {
        if (watch->rank == 0)
            notice_fall_back("the counts of MPI_Alltoallv differ from the plan's traffic");
        return false;
    }
    call->granule = counts.granule;
    call->volume = counts.volume;
    if (!follow(watch, call, counts.block_max, status))
        return false;
    watch->calls = 0;
    return true;
}

EXPORTED int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                          int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    struct exchange_call call = {.out = {.base = sendbuf, .type = sendtype, .count = sendcount},
                                 .in = {.base = recvbuf, .type = recvtype, .count = recvcount}};
    int status = MPI_SUCCESS;
    if (prepare(&call, comm) && try_alltoall(&call, comm, &status))
        return status;
    return PMPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

EXPORTED int MPI_Alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                           MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                           const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm)
{
    struct exchange_call call = {
        .out = {.base = sendbuf, .type = sendtype, .counts = sendcounts, .displacements = sdispls},
        .in = {.base = recvbuf, .type = recvtype, .counts = recvcounts, .displacements = rdispls}};
    bool has_lists = recvcounts && rdispls && (sendbuf == MPI_IN_PLACE || (sendcounts && sdispls));
    int status = MPI_SUCCESS;
    if (has_lists && prepare(&call, comm) && try_alltoallv(&call, comm, &status))
        return status;
    return PMPI_Alltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls,
                          recvtype, comm);
}
