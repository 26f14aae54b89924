/* Open MPI's Fortran bindings call PMPI_Alltoall() directly, so the library replaces them too. The
 * names are those of compilers that append one underscore, as gfortran, flang and Intel's do. Other
 * MPI libraries call MPI_Alltoall() from their bindings, and need none of this. */
#pragma once

#include <mpi.h>

typedef void fortran_alltoall(void *out, const MPI_Fint *out_count, const MPI_Fint *out_type,
                              void *in, const MPI_Fint *in_count, const MPI_Fint *in_type,
                              const MPI_Fint *comm, MPI_Fint *status);
typedef void fortran_alltoallv(void *out, const MPI_Fint *out_counts, const MPI_Fint *out_starts,
                               const MPI_Fint *out_type, void *in, const MPI_Fint *in_counts,
                               const MPI_Fint *in_starts, const MPI_Fint *in_type,
                               const MPI_Fint *comm, MPI_Fint *status);

/* The first of each pair serves mpif.h and the module mpi. The second serves mpi_f08, whose handles
 * hold just the same integer, and whose `status` may be NULL. */
#pragma GCC visibility push(default)
fortran_alltoall mpi_alltoall_, mpi_alltoall_f08_;
fortran_alltoallv mpi_alltoallv_, mpi_alltoallv_f08_;
#pragma GCC visibility pop
