/* SimGrid writes MPI_Irecv from MPI_PROC_NULL just as it writes one from MPI_ANY_SOURCE. The count
 * of messages that no other receive takes tells them apart. */
#pragma once

#include "ocs/read/mpi_trace.h"

/* Makes the peer of each such receive PEER_ANY or PEER_NULL. Fails if the counts allow both. */
bool mpi_null_sources_resolve(struct mpi_trace *trace);
