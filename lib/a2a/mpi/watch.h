/* Keeps a communicator's team in step with the plan's file, which may be replaced or removed while
 * a job runs. Whatever decides on a collective step here is the same in all processes. */
#pragma once

#include <sys/stat.h>

#include "a2a/mpi/team.h"

struct watch {
    MPI_Comm comm;
    int rank;
    int size;
    struct team *team;  /* NULL while there is no plan of use */
    uint64_t volume;    /* the bytes that a process has sent since a plan was last read */
    uint64_t next_look; /* the volume at which to look at the file again */
    uint64_t calls;     /* of MPI_Alltoallv, since the last one that the plan covered */
    bool has_seen;      /* on rank 0: `seen` is the file that was last dealt with */
    struct stat seen;
};

/* Returns the watch that is kept on an intracommunicator, and ends with it. It sends nothing. */
struct watch *watch_of(MPI_Comm comm);

/* Counts a call in which a process sends `volume` bytes, and looks at the file if the call
 * `would_follow` the present plan, or if a look is due. It is collective, and returns whether the
 * team may have changed. */
bool watch_update(struct watch *watch, uint64_t volume, bool would_follow);
