/* What the processes of one communicator need in order to follow one plan. */
#pragma once

#include <mpi.h>

#include "a2a/mpi/durations.h"
#include "a2a/mpi/identity.h"
#include "a2a/mpi/schedule.h"

enum team_tag { TAG_SCHEDULE, TAG_DATA, TAG_TOKEN, TAG_START, TAG_DONE };

/* What rank 0 has concluded from the plan. It is sent as bytes. */
struct team_verdict {
    uint64_t threshold; /* the least block that gains, or FORECAST_NEVER if the plan is of no use */
    uint32_t host_count;
    bool has_matrix;
    bool is_forced; /* the user has set the threshold, so times do not count */
    struct forecast forecast;
};

/* A host as this process sees it. The first of its processes, the leader, handles its tokens. */
struct team_host {
    int *members;
    uint32_t size;
    uint32_t flows_to; /* from this process's host */
    uint32_t flows_from;
};

struct team {
    MPI_Comm comm; /* the library's own, so that no message of its can match the application's */
    int rank;
    int size;
    struct team_verdict verdict;
    struct identity_place *places; /* by rank */
    struct team_host *hosts;
    struct schedule_list schedule; /* of this process's host */
    struct durations durations;
};

/* These two are collective. Rank 0 reads the plan at `path`, and hands each process its part. If
 * the plan is of no use, rank 0 says why, and all get NULL. A `threshold` that is not NULL on rank
 * 0 replaces the predicted one. */
struct team *team_create(MPI_Comm comm, const char *path, const uint64_t *threshold);
void team_destroy(struct team *team);

static inline const struct team_host *team_host_of(const struct team *team, int rank)
{
    return &team->hosts[team->places[rank].host];
}
