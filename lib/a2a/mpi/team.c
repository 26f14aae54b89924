#include "a2a/mpi/team.h"

#include "a2a/mpi/assess.h"
#include "a2a/mpi/notice.h"
#include "base/mem.h"

/* Returns all identities on rank 0, and NULL on the others. */
static struct identity *gather_identities(const struct team *team, MPI_Comm comm)
{
    char processor[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    PMPI_Get_processor_name(processor, &length);
    struct identity own;
    identity_describe(&own, processor);
    struct identity *all = team->rank == 0 ? mem_array(struct identity, (size_t)team->size) : NULL;
    PMPI_Gather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, 0, comm);
    return all;
}

/* MPI_Comm_dup() would run the callbacks that copy the application's attributes. */
static bool create_own_communicator(struct team *team, MPI_Comm comm)
{
    MPI_Group group = MPI_GROUP_NULL;
    PMPI_Comm_group(comm, &group);
    int status = PMPI_Comm_create(comm, group, &team->comm);
    PMPI_Group_free(&group);
    if (status != MPI_SUCCESS && team->rank == 0)
        notice_fall_back("MPI cannot make another communicator");
    return status == MPI_SUCCESS;
}

static void list_members(struct team *team)
{
    team->hosts = mem_array(struct team_host, team->verdict.host_count);
    for (int rank = 0; rank < team->size; rank++) {
        struct team_host *host = &team->hosts[team->places[rank].host];
        *mem_append(host->members, host->size) = rank;
    }
}

static void send_schedule(const struct team *team, const struct schedule_list *schedule, int rank,
                          MPI_Request *request)
{
    PMPI_Isend(schedule->actions, (int)schedule->count, MPI_UINT32_T, rank, TAG_SCHEDULE,
               team->comm, request);
}

static void receive_schedule(struct team *team, int rank)
{
    MPI_Status status;
    int count = 0;
    PMPI_Probe(rank, TAG_SCHEDULE, team->comm, &status);
    PMPI_Get_count(&status, MPI_UINT32_T, &count);
    team->schedule =
        (struct schedule_list){mem_array(schedule_action, (size_t)count), (uint32_t)count};
    PMPI_Recv(team->schedule.actions, count, MPI_UINT32_T, rank, TAG_SCHEDULE, team->comm,
              MPI_STATUS_IGNORE);
}

/* Rank 0 sends each leader its host's schedule. The leader sorts it, and passes it on. */
static void hand_out(struct team *team, const struct schedule_list *schedules)
{
    const struct team_host *own = team_host_of(team, team->rank);
    AUTO_FREE MPI_Request *requests = mem_array(MPI_Request, (size_t)team->size);
    int count = 0;
    for (uint32_t host = 0; schedules && host < team->verdict.host_count; host++)
        if (team->hosts[host].size)
            send_schedule(team, &schedules[host], team->hosts[host].members[0], &requests[count++]);
    bool leads = own->members[0] == team->rank;
    receive_schedule(team, leads ? 0 : own->members[0]);
    if (leads)
        schedule_sort(&team->schedule);
    for (uint32_t i = 1; leads && i < own->size; i++)
        send_schedule(team, &team->schedule, own->members[i], &requests[count++]);
    PMPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

static void count_flows(struct team *team)
{
    for (uint32_t i = 0; i < team->schedule.count; i++) {
        schedule_action action = team->schedule.actions[i];
        struct team_host *peer = &team->hosts[schedule_peer(action)];
        peer->flows_to += schedule_verb(action) == SCHEDULE_SEND;
        peer->flows_from += schedule_verb(action) == SCHEDULE_RECEIVE;
    }
}

struct team *team_create(MPI_Comm comm, const char *path, const uint64_t *threshold)
{
    struct team *team = mem_new(struct team);
    *team = (struct team){.comm = MPI_COMM_NULL, .verdict.threshold = FORECAST_NEVER};
    PMPI_Comm_rank(comm, &team->rank);
    PMPI_Comm_size(comm, &team->size);
    team->places = mem_array(struct identity_place, (size_t)team->size);
    AUTO_FREE struct identity *identities = gather_identities(team, comm);
    AUTO(assess_free)
    struct assessment found = {.places = team->places, .ranks = (uint32_t)team->size};
    struct error error;
    if (identities && assess_plan(&found, path, identities, threshold, &error))
        team->verdict = (struct team_verdict){found.threshold, found.host_count, found.has_matrix,
                                              threshold != NULL, found.forecast};
    else if (identities)
        notice_fall_back("%s", error.text);
    PMPI_Bcast(&team->verdict, sizeof team->verdict, MPI_BYTE, 0, comm);
    if (team->verdict.threshold == FORECAST_NEVER || !create_own_communicator(team, comm)) {
        team_destroy(team);
        return NULL;
    }
    /* A failure while the plan is handed out would leave the processes in disagreement. */
    PMPI_Comm_set_errhandler(team->comm, MPI_ERRORS_ARE_FATAL);
    PMPI_Bcast(team->places, team->size * (int)sizeof *team->places, MPI_BYTE, 0, team->comm);
    list_members(team);
    hand_out(team, found.schedules);
    count_flows(team);
    PMPI_Comm_set_errhandler(team->comm, MPI_ERRORS_RETURN);
    if (identities && getenv("A2A_VERBOSE"))
        notice_print("%s: %d ranks follow %u phases, for blocks of %ju bytes or more", path,
                     team->size, found.phases, (uintmax_t)found.threshold);
    return team;
}

void team_destroy(struct team *team)
{
    if (!team)
        return;
    if (team->comm != MPI_COMM_NULL)
        PMPI_Comm_free(&team->comm);
    for (uint32_t host = 0; team->hosts && host < team->verdict.host_count; host++)
        free(team->hosts[host].members);
    free(team->hosts);
    free(team->places);
    free(team->schedule.actions);
    free(team);
}
