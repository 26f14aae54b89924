/* Reads an MPI program from SimGrid's time-independent trace, as flows with dependencies. */
#pragma once

#include "ocs/read/builder.h"

/* Whether a text starts as such a trace does, or as the index of its files. */
bool mpi_recognise(struct input *input);

/* Takes over `input`. */
bool mpi_read_traffic(struct builder *builder, struct input *input);
