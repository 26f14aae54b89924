/* Stands between liba2a-mpi.so and MPI, and records the blocks that pass. The program's own
 * messages go by the MPI_ names, and are not seen. */
#pragma once

#include <stdio.h>

/* Starts a record with a line for each block that is sent or has arrived:
 * {"call":N,"from":RANK,"to":RANK,"sent"|"arrived":MICROSECONDS}, in ranks of MPI_COMM_WORLD. */
void trace_start(FILE *file, int call);

/* Returns how many blocks have passed since. */
int trace_count(void);
