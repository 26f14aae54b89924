/* Carries out a plan under MPI, phase by phase, and verifies every block that arrives.
 *
 *     mpicc -O2 alltoall.c -o alltoall
 *     a2a-plan export plan.jsonl --as rank -o 'rank-{}.csv'
 *     mpirun -n HOSTS ./alltoall rank- 65536
 *
 * Rank N must run on the plan's host N. MPI picks the routes here; to follow the plan's too, a
 * program sends each block to the table's `dlid`. */
#include <mpi.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct exchange {
    int rank;
    int ranks;
    int words;     /* in a block */
    uint32_t *out; /* a block for each rank */
    uint32_t *in;
};

__attribute__((format(printf, 1, 2))) static _Noreturn void fail(const char *format, ...)
{
    char text[512];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fprintf(stderr, "alltoall: %s\n", text);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

/* Never 0, which is what a block that has not arrived holds. */
static uint32_t word_of(int from, int to, int index)
{
    return ((uint32_t)from << 14 | (uint32_t)to << 1 | 1) + 2 * 40503U * (uint32_t)index;
}

static uint32_t *block_of(const struct exchange *exchange, uint32_t *blocks, int rank)
{
    return blocks + (size_t)(rank < 0 ? 0 : rank) * (size_t)exchange->words;
}

/* Returns the number of phases. */
static int carry_out(const struct exchange *exchange, const char *path)
{
    FILE *table = fopen(path, "r");
    char line[128];
    if (!table || !fgets(line, sizeof line, table)) /* the heading */
        fail("cannot read %s; has the plan %d hosts?", path, exchange->ranks);
    int phases = 0;
    for (; fgets(line, sizeof line, table); phases++) {
        int rank = 0;
        int phase = 0;
        int peer = 0;
        int source = 0;
        if (sscanf(line, "%d,%d,%d,%d", &rank, &phase, &peer, &source) != 4 ||
            rank != exchange->rank || phase != phases || peer >= exchange->ranks ||
            source >= exchange->ranks)
            fail("%s:%d: not a row for rank %d of %d", path, phases + 2, exchange->rank,
                 exchange->ranks);
        MPI_Barrier(MPI_COMM_WORLD); /* phases that overlap would share cables */
        MPI_Sendrecv(block_of(exchange, exchange->out, peer), exchange->words, MPI_UINT32_T,
                     peer < 0 ? MPI_PROC_NULL : peer, 0, block_of(exchange, exchange->in, source),
                     exchange->words, MPI_UINT32_T, source < 0 ? MPI_PROC_NULL : source, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    fclose(table);
    return phases;
}

int main(int argc, char **argv)
{
    struct exchange exchange;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &exchange.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &exchange.ranks);
    long bytes = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (bytes < 4 || bytes > INT32_MAX)
        fail("usage: alltoall TABLE-PREFIX BYTES-PER-BLOCK");
    exchange.words = (int)(bytes / 4);
    exchange.out = calloc((size_t)exchange.ranks, (size_t)bytes);
    exchange.in = calloc((size_t)exchange.ranks, (size_t)bytes);
    if (!exchange.out || !exchange.in)
        fail("out of memory");
    for (int to = 0; to < exchange.ranks; to++)
        for (int i = 0; i < exchange.words; i++)
            block_of(&exchange, exchange.out, to)[i] = word_of(exchange.rank, to, i);

    char path[4096];
    snprintf(path, sizeof path, "%s%d.csv", argv[1], exchange.rank);
    double start = MPI_Wtime();
    int phases = carry_out(&exchange, path);
    double seconds = MPI_Wtime() - start;

    for (int from = 0; from < exchange.ranks; from++)
        for (int i = 0; i < exchange.words; i++)
            if (block_of(&exchange, exchange.in, from)[i] != word_of(from, exchange.rank, i))
                fail("rank %d lacks the block from rank %d", exchange.rank, from);
    MPI_Barrier(MPI_COMM_WORLD);
    if (exchange.rank == 0)
        printf("%d ranks, %d phases, every block verified, %.3f s\n", exchange.ranks, phases,
               seconds);
    free(exchange.out);
    free(exchange.in);
    MPI_Finalize();
    return 0;
}
