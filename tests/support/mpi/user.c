/* An MPI program that makes the exchanges that its arguments describe, and fails unless each gives
 * the bytes that MPI's own function gives. The arguments are taken in order:
 *
 *     bytes=N       the size of a block, a multiple of 96
 *     types=NAME    byte, vector, struct, backwards, whole or uncommitted
 *     place=in|out  whether to use MPI_IN_PLACE
 *     comm=NAME     world, halves, alternate, inter or copy
 *     matrix=FILE   use MPI_Alltoallv with these numbers of blocks, or with no FILE MPI_Alltoall
 *     run=COMMAND   rank 0 runs a command
 *     go            make an exchange
 *
 * For each exchange it prints "plan" if all ranks sent through liba2a-mpi.so, "own" if none did,
 * "mixed" or "error". Each rank writes its record to trace.RANK. */
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "trace.h"

enum { RANKS_MAX = 32 };

struct setting {
    int bytes;
    const char *types;
    bool in_place;
    MPI_Comm comm;
    const char *matrix;
};

struct side {
    MPI_Datatype type;
    int counts[RANKS_MAX];
    int starts[RANKS_MAX];
    size_t size; /* of the memory */
    size_t base; /* where the buffer starts in it */
};

static int world_rank;

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "rank %d: %s\n", world_rank, what);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

/* The two sides of "vector" and "backwards" differ in layout. With "whole", rank 1 has a block as
 * one element. */
static MPI_Datatype make_type(const char *name, int bytes, bool receives)
{
    MPI_Datatype type = MPI_BYTE;
    if (strcmp(name, "vector") == 0)
        MPI_Type_vector(receives ? 3 : 4, 2, receives ? 5 : 3, MPI_INT, &type);
    else if (strcmp(name, "struct") == 0)
        MPI_Type_create_struct(3, (int[]){1, 1, 4}, (MPI_Aint[]){24, 8, 17},
                               (MPI_Datatype[]){MPI_INT, MPI_DOUBLE, MPI_CHAR}, &type);
    else if (strcmp(name, "backwards") == 0)
        MPI_Type_create_resized(MPI_DOUBLE, 0, receives ? -16 : 8, &type);
    else if (strcmp(name, "whole") == 0 && world_rank == 1)
        MPI_Type_contiguous(bytes, MPI_BYTE, &type);
    else if (strcmp(name, "uncommitted") == 0)
        MPI_Type_contiguous(2, MPI_INT, &type);
    if (strcmp(name, "uncommitted") != 0)
        MPI_Type_commit(&type);
    return type;
}

static void read_matrix(const char *path, int ranks, int blocks[RANKS_MAX][RANKS_MAX])
{
    FILE *file = path ? fopen(path, "r") : NULL;
    for (int from = 0; from < ranks; from++)
        for (int to = 0; to < ranks; to++) {
            blocks[from][to] = 1;
            require(!path || (file && fscanf(file, "%d", &blocks[from][to]) == 1), "bad matrix");
        }
    if (file)
        fclose(file);
}

/* For MPI_Alltoallv the blocks lie in reverse order, with gaps. */
static struct side make_side(const struct setting *setting, bool receives)
{
    int rank = 0, ranks = 0, size = 0, end = 0, blocks[RANKS_MAX][RANKS_MAX];
    MPI_Comm_rank(setting->comm, &rank);
    MPI_Comm_size(setting->comm, &ranks);
    require(ranks <= RANKS_MAX, "too many ranks");
    read_matrix(setting->matrix, ranks, blocks);
    struct side side = {.type = make_type(setting->types, setting->bytes, receives)};
    MPI_Type_size(side.type, &size);
    for (int peer = ranks - 1; peer >= 0; peer--) {
        side.counts[peer] =
            (receives ? blocks[peer][rank] : blocks[rank][peer]) * setting->bytes / size;
        side.starts[peer] = end;
        end += side.counts[peer] + 3;
    }
    MPI_Aint lower = 0, extent = 0;
    MPI_Type_get_extent(side.type, &lower, &extent);
    side.size = (size_t)(end * labs(extent)) + 64;
    side.base = extent < 0 ? side.size - 64 : 0;
    return side;
}

static char *make_memory(const struct side *side, unsigned seed)
{
    char *memory = malloc(side->size);
    require(memory != NULL, "no memory");
    /* Knuth's linear congruential generator, as rand_r() would take most of a test's time. */
    uint64_t state = seed;
    for (size_t i = 0; i < side->size; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        memory[i] = (char)(state >> 56);
    }
    return memory;
}

static int call(const struct setting *setting, bool own, const struct side *out, char *from,
                const struct side *in, char *to)
{
    const void *source = setting->in_place ? MPI_IN_PLACE : from + out->base;
    MPI_Datatype type = setting->in_place ? MPI_DATATYPE_NULL : out->type;
    if (setting->matrix)
        return (own ? PMPI_Alltoallv : MPI_Alltoallv)(source, out->counts, out->starts, type,
                                                      to + in->base, in->counts, in->starts,
                                                      in->type, setting->comm);
    return (own ? PMPI_Alltoall : MPI_Alltoall)(source, out->counts[0], type, to + in->base,
                                                in->counts[0], in->type, setting->comm);
}

static void report(int status)
{
    int own[] = {trace_count() > 0, trace_count() == 0, status != MPI_SUCCESS}, any[3];
    MPI_Allreduce(own, any, 3, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (world_rank == 0)
        puts(any[2] ? "error" : !any[0] ? "own" : any[1] ? "mixed" : "plan");
}

/* A receive for any message is open meanwhile, and must get none. */
static void exchange(const struct setting *setting)
{
    struct side out = make_side(setting, false), in = make_side(setting, true);
    unsigned seed = 2 * (unsigned)world_rank + 1;
    char *from = make_memory(&out, seed), *got = make_memory(&in, seed + 1);
    char *expected = make_memory(&in, seed + 1);
    MPI_Request stray;
    MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, setting->comm, &stray);
    int status = call(setting, false, &out, from, &in, got);
    require(status == call(setting, true, &out, from, &in, expected),
            "the status differs from MPI's own");
    require(memcmp(got, expected, in.size) == 0, "the bytes differ from MPI's own");
    MPI_Status end;
    int cancelled = 0;
    MPI_Cancel(&stray);
    MPI_Wait(&stray, &end);
    MPI_Test_cancelled(&end, &cancelled);
    require(cancelled, "the program got a message that was not its own");
    report(status);
    free(from);
    free(got);
    free(expected);
}

static MPI_Comm make_communicator(const char *name, MPI_Comm old)
{
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool upper = world_rank >= ranks / 2;
    MPI_Comm comm = MPI_COMM_WORLD;
    if (strcmp(name, "copy") == 0)
        MPI_Comm_dup(old, &comm);
    else if (strcmp(name, "alternate") == 0)
        MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, -world_rank, &comm);
    else if (strcmp(name, "world") != 0)
        MPI_Comm_split(MPI_COMM_WORLD, upper, world_rank, &comm);
    if (strcmp(name, "inter") == 0)
        MPI_Intercomm_create(comm, 0, MPI_COMM_WORLD, upper ? 0 : ranks / 2, 0, &comm);
    if (old != MPI_COMM_WORLD)
        MPI_Comm_free(&old);
    return comm;
}

static void change(struct setting *setting, char *word)
{
    const char *key = strsep(&word, "=");
    require(word != NULL, "bad argument");
    if (strcmp(key, "bytes") == 0)
        setting->bytes = atoi(word);
    else if (strcmp(key, "types") == 0)
        setting->types = word;
    else if (strcmp(key, "place") == 0)
        setting->in_place = strcmp(word, "in") == 0;
    else if (strcmp(key, "comm") == 0)
        setting->comm = make_communicator(word, setting->comm);
    else if (strcmp(key, "matrix") == 0)
        setting->matrix = *word ? word : NULL;
    else
        require(strcmp(key, "run") == 0 && (world_rank != 0 || system(word) == 0), "bad command");
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    unsetenv("LD_PRELOAD");
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    char path[32];
    snprintf(path, sizeof path, "trace.%d", world_rank);
    FILE *record = fopen(path, "w");
    require(record != NULL, "cannot write the record");
    struct setting setting = {.bytes = 96 * 400, .types = "byte", .comm = MPI_COMM_WORLD};
    for (int i = 1, calls = 0; i < argc; i++) {
        if (strcmp(argv[i], "go") != 0) {
            change(&setting, argv[i]);
            continue;
        }
        trace_start(record, calls++);
        exchange(&setting);
    }
    fclose(record);
    MPI_Finalize();
    return 0;
}
