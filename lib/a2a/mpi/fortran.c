#include "a2a/mpi/fortran.h"

#ifdef OPEN_MPI

_Static_assert(sizeof(MPI_Fint) == sizeof(int), "lists of counts are passed on as they are");

/* Fortran's MPI_IN_PLACE and MPI_BOTTOM are the addresses of these common blocks. */
extern char mpi_fortran_in_place_ __attribute__((weak));
extern char mpi_fortran_bottom_ __attribute__((weak));

static void *c_buffer(void *buffer)
{
    if (buffer && buffer == &mpi_fortran_in_place_)
        return MPI_IN_PLACE;
    return buffer == &mpi_fortran_bottom_ ? MPI_BOTTOM : buffer;
}

void mpi_alltoall_(void *out, const MPI_Fint *out_count, const MPI_Fint *out_type, void *in,
                   const MPI_Fint *in_count, const MPI_Fint *in_type, const MPI_Fint *comm,
                   MPI_Fint *status)
{
    int result = MPI_Alltoall(c_buffer(out), *out_count, PMPI_Type_f2c(*out_type), c_buffer(in),
                              *in_count, PMPI_Type_f2c(*in_type), PMPI_Comm_f2c(*comm));
    if (status)
        *status = result;
}

void mpi_alltoallv_(void *out, const MPI_Fint *out_counts, const MPI_Fint *out_starts,
                    const MPI_Fint *out_type, void *in, const MPI_Fint *in_counts,
                    const MPI_Fint *in_starts, const MPI_Fint *in_type, const MPI_Fint *comm,
                    MPI_Fint *status)
{
    int result =
        MPI_Alltoallv(c_buffer(out), out_counts, out_starts, PMPI_Type_f2c(*out_type), c_buffer(in),
                      in_counts, in_starts, PMPI_Type_f2c(*in_type), PMPI_Comm_f2c(*comm));
    if (status)
        *status = result;
}

__attribute__((alias("mpi_alltoall_"))) fortran_alltoall mpi_alltoall_f08_;
__attribute__((alias("mpi_alltoallv_"))) fortran_alltoallv mpi_alltoallv_f08_;

#endif
