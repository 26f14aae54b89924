/* An MPI program that times MPI_Alltoall, and knows nothing of plans.
 *
 *     timer BYTES...
 *
 * It makes one exchange for each argument, with blocks of that size, and prints the size and the
 * microseconds that the slowest rank took. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

static double time_exchange(const char *out, char *in, int bytes)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);
    double own = MPI_Wtime() - start, slowest = 0;
    MPI_Allreduce(&own, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return slowest;
}

int main(int argc, char **argv)
{
    int rank = 0, ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int largest = 1;
    for (int i = 1; i < argc; i++)
        largest = MAX(largest, atoi(argv[i]));
    size_t size = (size_t)largest * (size_t)ranks;
    char *out = malloc(size), *in = malloc(size);
    if (!out || !in)
        MPI_Abort(MPI_COMM_WORLD, 1);
    for (int i = 1; i < argc; i++) {
        double seconds = time_exchange(out, in, atoi(argv[i]));
        if (rank == 0)
            printf("%s %.3f\n", argv[i], seconds * 1e6);
    }
    free(out);
    free(in);
    MPI_Finalize();
    return 0;
}
