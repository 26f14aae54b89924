/* Heat spreads through a square plate whose top edge is hot. Each rank has a strip of rows. In each
 * step it swaps its edge rows with its neighbours, and every tenth step all agree on the change.
 *
 *     heat [SIDE [STEPS]] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHECK_INTERVAL = 10 };

/* Sets each inner cell to the mean of its neighbours, and returns the largest change. */
static double relax(const double *old, double *new, size_t rows, size_t side)
{
    double change = 0;
    for (size_t row = 1; row <= rows; row++) {
        for (size_t at = row * side + 1; at < (row + 1) * side - 1; at++) {
            new[at] = (old[at - 1] + old[at + 1] + old[at - side] + old[at + side]) / 4;
            change = fmax(change, fabs(new[at] - old[at]));
        }
    }
    return change;
}

static void shift(const double *edge, int to, double *halo, int from, size_t side)
{
    MPI_Sendrecv(edge, (int)side, MPI_DOUBLE, to, 0, halo, (int)side, MPI_DOUBLE, from, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank = 0, ranks = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    size_t side = argc > 1 ? strtoul(argv[1], NULL, 10) : 1024;
    size_t steps = argc > 2 ? strtoul(argv[2], NULL, 10) : 100;
    size_t rows = side / (size_t)ranks, cells = (rows + 2) * side;
    double *plates = rows ? calloc(2 * cells, sizeof *plates) : NULL;
    if (!plates) {
        fputs("heat: SIDE must be at least the number of ranks, and fit in memory\n", stderr);
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    for (size_t at = 0; rank == 0 && at < side; at++)
        plates[at] = plates[cells + at] = 100;

    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    double largest = 0;
    for (size_t step = 1; step <= steps; step++) {
        double *old = plates + step % 2 * cells;
        shift(old + side, above, old + (rows + 1) * side, below, side);
        shift(old + rows * side, below, old, above, side);
        double change = relax(old, plates + (step + 1) % 2 * cells, rows, side);
        if (step % CHECK_INTERVAL == 0)
            MPI_Allreduce(&change, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("heat: the last change was %.4f degrees\n", largest);
    free(plates);
    return MPI_Finalize();
}
