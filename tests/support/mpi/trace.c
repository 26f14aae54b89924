#include "trace.h"

#include <dlfcn.h>
#include <mpi.h>
#include <time.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum { PENDING_MAX = 256 };

static FILE *record;
static int call_number, blocks;
static struct {
    MPI_Request request;
    int from;
} pending[PENDING_MAX];

void trace_start(FILE *file, int call)
{
    record = file;
    call_number = call;
    blocks = 0;
}

int trace_count(void)
{
    return blocks;
}

static int world_rank(MPI_Comm comm, int rank)
{
    MPI_Group group, world;
    MPI_Comm_group(comm, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    int translated = 0;
    MPI_Group_translate_ranks(group, 1, &rank, world, &translated);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    return translated;
}

static int own_rank(void)
{
    return world_rank(MPI_COMM_SELF, 0);
}

static void note(const char *event, int from, int to)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    fprintf(record, "{\"call\":%d,\"from\":%d,\"to\":%d,\"%s\":%ld}\n", call_number, from, to,
            event, now.tv_sec * 1000000 + now.tv_nsec / 1000);
    blocks++;
}

int PMPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                MPI_Request *request)
{
    if (count) {
        note("sent", own_rank(), world_rank(comm, dest));
        /* Some flows are slow, so that others would overtake them if nothing held them back. */
        if ((own_rank() + 3 * dest) % 7 == 0)
            usleep(2000);
    }
    return REAL(PMPI_Issend)(buf, count, datatype, dest, tag, comm, request);
}

int PMPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    int status = REAL(PMPI_Irecv)(buf, count, datatype, source, tag, comm, request);
    int slot = 0;
    while (slot < PENDING_MAX - 1 && pending[slot].request)
        slot++;
    if (count && status == MPI_SUCCESS) {
        pending[slot].request = *request;
        pending[slot].from = world_rank(comm, source);
    }
    return status;
}

int PMPI_Wait(MPI_Request *request, MPI_Status *status)
{
    MPI_Request awaited = *request;
    int result = REAL(PMPI_Wait)(request, status);
    for (int slot = 0; slot < PENDING_MAX; slot++)
        if (pending[slot].request == awaited) {
            note("arrived", pending[slot].from, own_rank());
            pending[slot].request = NULL;
        }
    return result;
}
