/* Makes SimGrid write what it otherwise leaves out of a time-independent trace. Compile this file
 * with an MPI program in C or C++, and give smpirun --cfg=smpi/trace-call-location:yes.
 *
 * It sets the location of each call to a mark, ocs:SIZE:SIZE:RANKS, which has the sizes of the two
 * datatypes and the members of the communicator. It also replaces the calls that SimGrid writes in
 * part, or not at all, by equivalent ones that it writes in full. See ocs-mpi(7). */
#include <search.h>
#include <smpi/smpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { NUMBER_LENGTH_MAX = 12 };

static int size_of(MPI_Datatype type)
{
    int size = 0;
    if (type != MPI_DATATYPE_NULL)
        PMPI_Type_size(type, &size);
    return size;
}

static void write_members(char *text, MPI_Comm comm)
{
    MPI_Group group, world;
    int count = 0;
    PMPI_Comm_size(comm, &count);
    PMPI_Comm_group(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int place = 0, rank = 0; place < count; place++) {
        PMPI_Group_translate_ranks(group, 1, &place, world, &rank);
        text += sprintf(text, place ? ",%d" : "%d", rank);
    }
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
}

/* `comm` is MPI_COMM_NULL for a receive from MPI_PROC_NULL. */
static void mark(MPI_Datatype sent, MPI_Datatype received, MPI_Comm comm)
{
    int likeness = MPI_IDENT, count = 0;
    if (comm != MPI_COMM_WORLD && comm != MPI_COMM_NULL) {
        PMPI_Comm_compare(comm, MPI_COMM_WORLD, &likeness);
        PMPI_Comm_size(comm, &count);
    }
    char text[(count + 3) * NUMBER_LENGTH_MAX];
    int length = sprintf(text, "ocs:%d:%d:", size_of(sent), size_of(received));
    if (likeness == MPI_IDENT || likeness == MPI_CONGRUENT)
        sprintf(text + length, comm == MPI_COMM_NULL ? "none" : "all");
    else
        write_members(text + length, comm);
    smpi_trace_set_call_location(text, 0);
}

static int unmark(int result)
{
    smpi_trace_set_call_location("-", 0);
    return result;
}

static int is_root(int root, MPI_Comm comm)
{
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    return rank == root;
}

#define LIST(...) __VA_ARGS__

#define MARKED(name, parameters, arguments, ...)                                                   \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        mark(__VA_ARGS__);                                                                         \
        return unmark(PMPI_##name arguments);                                                      \
    }

/* Defines a call and its immediate form. */
#define BOTH(name, immediate, parameters, arguments, ...)                                          \
    MARKED(name, (LIST parameters, MPI_Comm comm), (LIST arguments, comm), __VA_ARGS__)            \
    MARKED(immediate, (LIST parameters, MPI_Comm comm, MPI_Request * request),                     \
           (LIST arguments, comm, request), __VA_ARGS__)

#define SEND(name, immediate)                                                                      \
    BOTH(name, immediate, (const void *data, int count, MPI_Datatype type, int peer, int tag),     \
         (data, count, type, peer, tag), type, type, MPI_COMM_WORLD)

#define REDUCTION(name, immediate, Count)                                                          \
    BOTH(name, immediate, (const void *in, void *out, Count count, MPI_Datatype type, MPI_Op op),  \
         (in, out, count, type, op), type, type, comm)

#define IN const void *in, int in_count, MPI_Datatype in_type
#define OUT void *out, int out_count, MPI_Datatype out_type
#define IN_LIST const void *in, const int *in_counts, const int *in_at, MPI_Datatype in_type
#define OUT_LIST void *out, const int *out_counts, const int *out_at, MPI_Datatype out_type

/* An argument that MPI ignores may hold anything, so only the type that counts is looked at. */
#define AT_ROOT(own, other) is_root(root, comm) ? (own) : (other)
#define GATHERED AT_ROOT(out_type, in_type), AT_ROOT(out_type, in_type), comm
#define SCATTERED AT_ROOT(in_type, out_type), AT_ROOT(in_type, out_type), comm
#define EXCHANGED in == MPI_IN_PLACE ? out_type : in_type, out_type, comm

// clang-format off
SEND(Send, Isend)
SEND(Ssend, Issend)
SEND(Bsend, Ibsend)
SEND(Rsend, Irsend)
MARKED(Irecv, (OUT, int sender, int tag, MPI_Comm comm, MPI_Request *request),
       (out, out_count, out_type, sender, tag, comm, request), out_type, out_type,
       sender == MPI_PROC_NULL ? MPI_COMM_NULL : MPI_COMM_WORLD)
MARKED(Barrier, (MPI_Comm comm), (comm), MPI_BYTE, MPI_BYTE, comm)
MARKED(Ibarrier, (MPI_Comm comm, MPI_Request *request), (comm, request), MPI_BYTE, MPI_BYTE, comm)
BOTH(Bcast, Ibcast, (void *data, int count, MPI_Datatype type, int root),
     (data, count, type, root), type, type, comm)
BOTH(Reduce, Ireduce, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, int root),
     (in, out, count, type, op, root), type, type, comm)
REDUCTION(Allreduce, Iallreduce, int)
REDUCTION(Scan, Iscan, int)
REDUCTION(Exscan, Iexscan, int)
REDUCTION(Reduce_scatter, Ireduce_scatter, const int *)
REDUCTION(Reduce_scatter_block, Ireduce_scatter_block, int)
BOTH(Gather, Igather, (IN, OUT, int root),
     (in, in_count, in_type, out, out_count, out_type, root), GATHERED)
BOTH(Gatherv, Igatherv, (IN, OUT_LIST, int root),
     (in, in_count, in_type, out, out_counts, out_at, out_type, root), GATHERED)
BOTH(Scatter, Iscatter, (IN, OUT, int root),
     (in, in_count, in_type, out, out_count, out_type, root), SCATTERED)
BOTH(Scatterv, Iscatterv, (IN_LIST, OUT, int root),
     (in, in_counts, in_at, in_type, out, out_count, out_type, root), SCATTERED)
BOTH(Allgather, Iallgather, (IN, OUT),
     (in, in_count, in_type, out, out_count, out_type), EXCHANGED)
BOTH(Allgatherv, Iallgatherv, (IN, OUT_LIST),
     (in, in_count, in_type, out, out_counts, out_at, out_type), EXCHANGED)
BOTH(Alltoall, Ialltoall, (IN, OUT),
     (in, in_count, in_type, out, out_count, out_type), EXCHANGED)
BOTH(Alltoallv, Ialltoallv, (IN_LIST, OUT_LIST),
     (in, in_counts, in_at, in_type, out, out_counts, out_at, out_type), EXCHANGED)

int MPI_Sendrecv(const void *in, int in_count, MPI_Datatype in_type, int receiver, int in_tag,
                 void *out, int out_count, MPI_Datatype out_type, int sender, int out_tag,
                 MPI_Comm comm, MPI_Status *status)
// clang-format on
{
    MPI_Request request = MPI_REQUEST_NULL;
    int result = MPI_Irecv(out, out_count, out_type, sender, out_tag, comm, &request);
    if (result == MPI_SUCCESS)
        result = MPI_Send(in, in_count, in_type, receiver, in_tag, comm);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know PMPI_Wait(). */
    return result == MPI_SUCCESS ? PMPI_Wait(&request, status) : result;
}

int MPI_Sendrecv_replace(void *data, int count, MPI_Datatype type, int receiver, int in_tag,
                         int sender, int out_tag, MPI_Comm comm, MPI_Status *status)
{
    int size = count * size_of(type), used = 0;
    void *copy = malloc((size_t)size + 1);
    int result = copy ? PMPI_Pack(data, count, type, copy, size, &used, comm) : MPI_ERR_NO_MEM;
    if (result == MPI_SUCCESS)
        result = MPI_Sendrecv(copy, used, MPI_PACKED, receiver, in_tag, data, count, type, sender,
                              out_tag, comm, status);
    free(copy);
    return result;
}

int MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses)
{
    int result = MPI_SUCCESS;
    for (int i = 0; i < count && result == MPI_SUCCESS; i++)
        result = MPI_Wait(&requests[i],
                          statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : &statuses[i]);
    return result;
}

/* A persistent request. The program holds `handle`, which never starts. Each start is an immediate
 * call instead, whose request takes the handle's place in every wait and test. */
struct persistent {
    MPI_Request handle;
    MPI_Request started;
    __typeof__(MPI_Isend) *send; /* NULL for a receive */
    void *data;
    int count, peer, tag;
    MPI_Datatype type; /* a copy, as the program may free its own */
    MPI_Comm comm;
};

static void *persistents;

/* Each argument points to a handle, or to a struct that starts with one. */
static int compare_handles(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t) * (const MPI_Request *)left;
    uintptr_t b = (uintptr_t) * (const MPI_Request *)right;
    return (a > b) - (a < b);
}

static struct persistent *find_persistent(const MPI_Request *handle)
{
    void *node = tfind(handle, &persistents, compare_handles);
    return node ? *(struct persistent **)node : NULL;
}

static int add_persistent(struct persistent call)
{
    struct persistent *copy = (struct persistent *)malloc(sizeof *copy);
    if (!copy)
        return MPI_ERR_NO_MEM;
    *copy = call;
    int result = PMPI_Type_dup(call.type, &copy->type);
    return tsearch(copy, &persistents, compare_handles) ? result : MPI_ERR_NO_MEM;
}

#define PERSISTENT(name, Data, send)                                                               \
    int MPI_##name(Data data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,      \
                   MPI_Request *request)                                                           \
    {                                                                                              \
        int result = PMPI_##name(data, count, type, peer, tag, comm, request);                     \
        struct persistent call = {                                                                 \
            *request, MPI_REQUEST_NULL, send, (void *)data, count, peer, tag, type, comm};         \
        return result == MPI_SUCCESS ? add_persistent(call) : result;                              \
    }

/* SimGrid writes no MPI_Waitsome, so each request that it ends gets an empty MPI_Waitany. */
static int wait_some(int count, MPI_Request *requests, int *done, int *indexes,
                     MPI_Status *statuses)
{
    int result = PMPI_Waitsome(count, requests, done, indexes, statuses);
    MPI_Request none = MPI_REQUEST_NULL;
    for (int i = 0, index = 0; result == MPI_SUCCESS && i < *done; i++)
        PMPI_Waitany(1, &none, &index, MPI_STATUS_IGNORE);
    return result;
}

/* Defines a call that takes `count` requests. */
#define ON_STARTED(name, parameters, count, call)                                                  \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        struct persistent *found[(count) + 1];                                                     \
        for (int i = 0; i < (count); i++)                                                          \
            if ((found[i] = find_persistent(&requests[i])))                                        \
                requests[i] = found[i]->started;                                                   \
        int result = call;                                                                         \
        for (int i = 0; i < (count); i++) {                                                        \
            if (found[i]) {                                                                        \
                found[i]->started = requests[i];                                                   \
                requests[i] = found[i]->handle;                                                    \
            }                                                                                      \
        }                                                                                          \
        return result;                                                                             \
    }

#define REQUESTS int count, MPI_Request *requests

/* SimGrid says that a null request is done only if it is given a status. */
static MPI_Status unread;

// clang-format off
PERSISTENT(Send_init, const void *, MPI_Isend)
PERSISTENT(Ssend_init, const void *, MPI_Issend)
PERSISTENT(Bsend_init, const void *, MPI_Ibsend)
PERSISTENT(Rsend_init, const void *, MPI_Irsend)
PERSISTENT(Recv_init, void *, NULL)
ON_STARTED(Cancel, (MPI_Request *requests), 1, PMPI_Cancel(requests))
ON_STARTED(Wait, (MPI_Request *requests, MPI_Status *status), 1, PMPI_Wait(requests, status))
ON_STARTED(Test, (MPI_Request *requests, int *done, MPI_Status *status), 1,
           PMPI_Test(requests, done, status == MPI_STATUS_IGNORE ? &unread : status))
ON_STARTED(Waitany, (REQUESTS, int *index, MPI_Status *status), count,
           PMPI_Waitany(count, requests, index, status))
ON_STARTED(Testany, (REQUESTS, int *index, int *done, MPI_Status *status), count,
           PMPI_Testany(count, requests, index, done, status))
ON_STARTED(Testall, (REQUESTS, int *done, MPI_Status *statuses), count,
           PMPI_Testall(count, requests, done, statuses))
ON_STARTED(Waitsome, (REQUESTS, int *done, int *indexes, MPI_Status *statuses), count,
           wait_some(count, requests, done, indexes, statuses))
ON_STARTED(Testsome, (REQUESTS, int *done, int *indexes, MPI_Status *statuses), count,
           PMPI_Testsome(count, requests, done, indexes, statuses))

int MPI_Request_get_status(MPI_Request request, int *done, MPI_Status *status)
// clang-format on
{
    const struct persistent *call = find_persistent(&request);
    return PMPI_Request_get_status(call ? call->started : request, done, status);
}

int MPI_Start(MPI_Request *request)
{
    struct persistent *call = find_persistent(request);
    if (!call)
        return PMPI_Start(request);
    if (call->send)
        return call->send(call->data, call->count, call->type, call->peer, call->tag, call->comm,
                          &call->started);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): the program waits later. */
    return MPI_Irecv(call->data, call->count, call->type, call->peer, call->tag, call->comm,
                     &call->started);
}

int MPI_Startall(int count, MPI_Request *requests)
{
    int result = MPI_SUCCESS;
    for (int i = 0; i < count && result == MPI_SUCCESS; i++)
        result = MPI_Start(&requests[i]);
    return result;
}

int MPI_Request_free(MPI_Request *request)
{
    struct persistent *call = find_persistent(request);
    if (call) {
        tdelete(request, &persistents, compare_handles);
        PMPI_Request_free(&call->started);
        PMPI_Type_free(&call->type);
        free(call);
    }
    return PMPI_Request_free(request);
}
