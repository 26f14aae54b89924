/* MPI programs for the tests of recorded traces. Each only has a pattern of
 * calls, and computes for stated numbers of flops, so that its simulated time is exact.
 *
 *     patterns NAME COUNT */
#include <smpi/smpi.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS_MAX = 16, COUNT_MAX = 20000, ROUNDS = 3 };

#define WORLD MPI_COMM_WORLD

static int rank, ranks, count;
static double *in, *out;

static void compute(int microseconds)
{
    smpi_execute_flops(1000.0 * microseconds);
}

static int ahead(int distance)
{
    return (rank + ranks + distance) % ranks;
}

/* Blocking sends, down a line of ranks whose receivers come late. */
static void pipeline(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        compute(40 * rank);
        if (rank > 0)
            MPI_Recv(out, COUNT_MAX, MPI_DOUBLE, rank - 1, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
        if (rank < ranks - 1)
            (round ? MPI_Send : MPI_Ssend)(in, count, MPI_DOUBLE, rank + 1, round, WORLD);
        compute(30);
    }
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait() and MPI_Waitall(). */
static void halo(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[4];
        MPI_Irecv(out, count, MPI_DOUBLE, ahead(-1), 1, WORLD, &requests[0]);
        MPI_Irecv(out + COUNT_MAX, count, MPI_INT, ahead(2), 2, WORLD, &requests[1]);
        MPI_Isend(in, count, MPI_DOUBLE, ahead(1), 1, WORLD, &requests[2]);
        MPI_Issend(in, count, MPI_INT, ahead(-2), 2, WORLD, &requests[3]);
        compute(5 * rank);
        if (round == 0)
            MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        for (int i = 4, index = 0; round == 1 && i > 0; i--)
            MPI_Waitany(4, requests, &index, MPI_STATUS_IGNORE);
        for (int i = 3; round == 2 && i >= 0; i--)
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        MPI_Sendrecv(in, count, MPI_FLOAT, ahead(3), 7, out, count, MPI_FLOAT, ahead(-3), 7, WORLD,
                     MPI_STATUS_IGNORE);
    }
}

/* The ends of the line name MPI_PROC_NULL, and rank 0 also receives from any source. */
static void line(void)
{
    int next = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL, last = rank ? rank - 1 : MPI_PROC_NULL;
    MPI_Request requests[3] = {[2] = MPI_REQUEST_NULL};
    MPI_Irecv(out, count, MPI_DOUBLE, last, 1, WORLD, &requests[0]);
    if (rank == 0)
        MPI_Irecv(out + COUNT_MAX, count, MPI_DOUBLE, MPI_ANY_SOURCE, 2, WORLD, &requests[2]);
    MPI_Isend(in, count, MPI_DOUBLE, next, 1, WORLD, &requests[1]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    compute(10);
    MPI_Send(in, count, MPI_DOUBLE, rank == ranks - 1 ? 0 : MPI_PROC_NULL, 2, WORLD);
    MPI_Waitall(2, requests + 1, MPI_STATUSES_IGNORE);
}

static void polling(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2];
        MPI_Irecv(out, count, MPI_DOUBLE, ahead(-1), 0, WORLD, &requests[0]);
        compute(100 + 20 * rank);
        MPI_Isend(in, count, MPI_DOUBLE, ahead(1), 0, WORLD, &requests[1]);
        for (int is_done = 0; round == 0 && !is_done;)
            MPI_Testall(2, requests, &is_done, MPI_STATUSES_IGNORE);
        for (int i = 0, is_done = 0; round > 0 && i < 2; i += is_done)
            MPI_Test(&requests[i], &is_done, MPI_STATUS_IGNORE);
        compute(100);
    }
}

/* Rank 0 answers whoever asks first. */
static void server(void)
{
    MPI_Status status;
    for (int i = 0; rank == 0 && i < ROUNDS * (ranks - 1); i++) {
        MPI_Recv(out, count, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        MPI_Send(in, count, MPI_DOUBLE, status.MPI_SOURCE, 0, WORLD);
    }
    for (int round = 0; rank > 0 && round < ROUNDS; round++) {
        compute(37 * ((5 * rank + 3 * round) % 11));
        MPI_Send(in, count, MPI_DOUBLE, 0, round, WORLD);
        MPI_Recv(out, count, MPI_DOUBLE, 0, 0, WORLD, &status);
    }
}

static void collective(const char *name, MPI_Comm comm)
{
    int size = 0, self = 0, counts[RANKS_MAX], mutual[RANKS_MAX], at[RANKS_MAX];
    MPI_Comm_size(comm, &size);
    MPI_Comm_rank(comm, &self);
    for (int i = 0; i < size; i++) {
        counts[i] = count / (1 + i % 3);
        mutual[i] = count / (1 + (i + self) % 3);
        at[i] = i * count;
    }
    int root = size - 2, own = counts[self];
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Datatype type = MPI_DOUBLE;
    compute(3 * rank);
#define CALL(blocking, immediate, ...)                                                             \
    (strcmp(name, #blocking) == 0    ? MPI_##blocking(__VA_ARGS__)                                 \
     : strcmp(name, #immediate) == 0 ? MPI_##immediate(__VA_ARGS__, &request)                      \
                                     : 0)
    CALL(Barrier, Ibarrier, comm);
    CALL(Bcast, Ibcast, in, count, type, root, comm);
    CALL(Reduce, Ireduce, in, out, count, type, MPI_SUM, root, comm);
    CALL(Allreduce, Iallreduce, in, out, count, type, MPI_SUM, comm);
    CALL(Scan, Iscan, in, out, count, type, MPI_SUM, comm);
    CALL(Exscan, Iexscan, in, out, count, type, MPI_SUM, comm);
    CALL(Gather, Igather, in, count, type, out, self == root ? count : 0, type, root, comm);
    CALL(Gatherv, Igatherv, in, own, type, out, counts, at, type, root, comm);
    CALL(Scatter, Iscatter, in, self == root ? count : 0, type, out, count, type, root, comm);
    CALL(Scatterv, Iscatterv, in, counts, at, type, out, own, type, root, comm);
    CALL(Allgather, Iallgather, in, count, type, out, count, type, comm);
    CALL(Allgatherv, Iallgatherv, in, own, type, out, counts, at, type, comm);
    CALL(Alltoall, Ialltoall, in, count, type, out, count, type, comm);
    CALL(Alltoallv, Ialltoallv, in, mutual, at, type, out, mutual, at, type, comm);
    CALL(Reduce_scatter, Ireduce_scatter, in, out, counts, type, MPI_SUM, comm);
    CALL(Reduce_scatter_block, Ireduce_scatter_block, in, out, count, type, MPI_SUM, comm);
    compute(10);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    compute(5 * (ranks - rank));
}

/* All that a plain trace lacks: sub-communicators, a derived datatype, and shifts off the edge. */
static void grid(void)
{
    MPI_Comm row, column;
    MPI_Datatype strided;
    MPI_Comm_split(WORLD, rank / 3, -rank, &row);
    MPI_Comm_split(WORLD, rank % 3, rank, &column);
    MPI_Type_vector(count, 1, 2, MPI_DOUBLE, &strided);
    MPI_Type_commit(&strided);
    collective("Bcast", row);
    collective("Allreduce", column);
    collective("Alltoallv", row);
    int next = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL, last = rank ? rank - 1 : MPI_PROC_NULL;
    MPI_Sendrecv(in, 1, strided, next, 0, out, 1, strided, last, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 1, strided, last, 0, next, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Request request;
    int done = 0, index = 0;
    MPI_Irecv(out, 1, strided, ahead(-1), 0, WORLD, &request);
    MPI_Barrier(WORLD);
    MPI_Rsend(in, 1, strided, ahead(1), 0, WORLD);
    MPI_Waitsome(1, &request, &done, &index, MPI_STATUSES_IGNORE);
}

/* Each even rank sends to the next, and both have MPI_PROC_NULL on their other side. */
static void shift(void)
{
    int next = rank % 2 ? MPI_PROC_NULL : rank + 1, last = rank % 2 ? rank - 1 : MPI_PROC_NULL;
    MPI_Sendrecv(in, count, MPI_DOUBLE, next, 0, out, count, MPI_DOUBLE, last, 0, WORLD,
                 MPI_STATUS_IGNORE);
}

static void pairs(void)
{
    MPI_Comm pair;
    MPI_Comm_split(WORLD, rank / 2, rank, &pair);
    collective("Allreduce", pair);
}

/* A halo exchange with persistent requests, which ends in each way in turn. It checks its data, as
 * record.c replaces these calls. */
static void persistent(void)
{
    MPI_Request requests[4];
    MPI_Datatype strided;
    MPI_Type_vector(count, 1, 2, MPI_DOUBLE, &strided);
    MPI_Type_commit(&strided);
    int next = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL, last = rank ? rank - 1 : MPI_PROC_NULL;
    MPI_Recv_init(out, count, MPI_DOUBLE, ahead(-1), 1, WORLD, &requests[0]);
    MPI_Recv_init(out + COUNT_MAX, 1, strided, next, 2, WORLD, &requests[2]);
    MPI_Send_init(in, count, MPI_DOUBLE, ahead(1), 1, WORLD, &requests[1]);
    MPI_Ssend_init(in, 1, strided, last, 2, WORLD, &requests[3]);
    MPI_Type_free(&strided);
    for (int round = 0, index = 0; round < 6; round++) {
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE); /* none is active */
        in[0] = 100 * round + rank;
        compute(20 * rank);
        MPI_Startall(3, requests);
        MPI_Start(&requests[3]);
        if (round == 0)
            MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        for (int i = 0; round == 1 && i < 2; i++)
            MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
        for (int is_done = 0; round == 2 && !is_done;)
            MPI_Testall(4, requests, &is_done, MPI_STATUSES_IGNORE);
        for (int i = 0, is_done = 0; round == 3 && i < 4; i += is_done)
            MPI_Test(&requests[i], &is_done, MPI_STATUS_IGNORE);
        for (int i = 3; round % 3 == 1 && i >= 0; i--)
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        for (int i = 0, done = 0, indexes[4]; round == 5 && i < 4; i += done)
            MPI_Waitsome(4, requests, &done, indexes, MPI_STATUSES_IGNORE);
        compute(30 * (ranks - rank));
        int is_inactive = 0;
        MPI_Test(&requests[0], &is_inactive, MPI_STATUS_IGNORE);
        if (!is_inactive || (int)out[0] != 100 * round + ahead(-1))
            abort();
    }
    for (int i = 0; i < 4; i++)
        MPI_Request_free(&requests[i]);
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } patterns[] = {{"pipeline", pipeline},     {"halo", halo},   {"polling", polling},
                    {"server", server},         {"line", line},   {"grid", grid},
                    {"persistent", persistent}, {"shift", shift}, {"pairs", pairs}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    count = (int)strtol(argv[2], NULL, 10);
    in = calloc((size_t)RANKS_MAX * COUNT_MAX, sizeof *in);
    out = calloc((size_t)RANKS_MAX * COUNT_MAX, sizeof *out);
    for (char *rest = argv[1], *name = NULL; (name = strsep(&rest, ","));) {
        for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
            if (strcmp(name, patterns[i].name) == 0)
                patterns[i].run();
        collective(name, WORLD);
    }
    free(in);
    free(out);
    return MPI_Finalize();
}
