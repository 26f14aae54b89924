/* An MPI program that times MPI_Alltoall, and knows nothing of plans.
 *
 *     timer BYTES...
 *
 * It makes one exchange for each argument, with blocks of that size, and prints the size and the
 * microseconds that the slowest rank took. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static double time_exchange(int bytes, int ranks)
{
    char *out = malloc((size_t)bytes * (size_t)ranks), *in = malloc((size_t)bytes * (size_t)ranks);
    if (!out || !in)
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);
    double own = MPI_Wtime() - start, slowest = 0;
    MPI_Allreduce(&own, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    free(out);
    free(in);
    return slowest;
}

int main(int argc, char **argv)
{
    int rank = 0, ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 1; i < argc; i++) {
        double seconds = time_exchange(atoi(argv[i]), ranks);
        if (rank == 0)
            printf("%s %.3f\n", argv[i], seconds * 1e6);
    }
    MPI_Finalize();
    return 0;
}
