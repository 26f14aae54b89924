/* An MPI program as SimGrid records it in a time-independent trace: the actions of each rank, in
 * order. ocs-mpi(7) describes the files. */
#pragma once

#include "base/intern.h"
#include "io/source.h"

enum mpi_kind {
    ACTION_COMPUTE,
    ACTION_SLEEP,
    ACTION_SEND,
    ACTION_RECEIVE,
    ACTION_WAIT,
    ACTION_TEST,
    ACTION_WAIT_ALL,
    ACTION_WAIT_ANY,
    ACTION_TEST_MANY,
    ACTION_NOTHING,
    ACTION_INIT,
    ACTION_FINALIZE,

    ACTION_BARRIER, /* the first of the collectives */
    ACTION_BCAST,
    ACTION_REDUCE,
    ACTION_ALLREDUCE,
    ACTION_SCAN,
    ACTION_GATHER,
    ACTION_GATHERV,
    ACTION_SCATTER,
    ACTION_SCATTERV,
    ACTION_ALLGATHER,
    ACTION_ALLGATHERV,
    ACTION_ALLTOALL,
    ACTION_ALLTOALLV,
    ACTION_REDUCE_SCATTER,
};

enum mpi_send_mode { SEND_STANDARD, SEND_SYNCHRONOUS, SEND_BUFFERED };

enum {
    PEER_ANY = -1,
    PEER_NULL = -2,
    PEER_UNSURE = -3, /* one of those two, until mpi_null_sources_resolve() */
};

/* A program's own tags are not negative. */
enum {
    TAG_ANY = -1,
    TAG_SENDRECV = -2,   /* SimGrid leaves out the tags of MPI_Sendrecv */
    TAG_COLLECTIVE = -3, /* and below */
};

/* Ends a message about something that SimGrid leaves out. */
#define MPI_TRACE_ADVICE "record the program with record.c, as ocs-mpi(7) shows"

/* The size of a receive whose datatype is unknown. */
#define BYTES_ANY UINT64_MAX

struct mpi_action {
    uint8_t kind; /* enum mpi_kind */
    uint8_t mode; /* enum mpi_send_mode */
    bool is_immediate;
    uint16_t place; /* in a collective, this rank's number within the communicator */
    union {
        uint16_t listed;  /* the length of its lists of sizes, or 0 if `bytes` holds for all */
        uint16_t awaited; /* after a test, the requests of the waits for several that follow */
    };
    int16_t peer; /* a rank, or a PEER_ constant; or the root's place */
    uint32_t line;
    uint32_t wait; /* if it is immediate: the action that completes it, or 0 if none names it */
    union {
        int32_t tag;
        uint32_t communicator;
    };
    union {
        uint64_t bytes;
        size_t sizes;                /* where its lists start in mpi_trace.sizes */
        double amount;               /* flops, seconds, or a count of requests */
        uint64_t key;                /* of a wait or a test, from mpi_trace_key() */
        struct mpi_request *request; /* replaces the key during the replay */
    };
};

struct mpi_rank {
    struct mpi_action *actions;
    uint32_t count;
    uint32_t file; /* a number in mpi_trace.files */
    uint32_t last_line;
    bool has_init;
    bool has_finalize;
    bool counts_doubles; /* where a line states no datatype */
};

struct mpi_communicator {
    uint32_t size;
    uint16_t *members; /* the rank at each place; NULL for all ranks in order */
};

/* What examples/mpi/record.c adds to the next action. */
struct mpi_mark {
    bool is_given;
    bool is_null;           /* the peer is MPI_PROC_NULL */
    uint32_t type_sizes[2]; /* of what is sent, and of what is received */
    uint32_t communicator;
};

/* Start with mpi_trace_init(). */
struct mpi_trace {
    struct error *error;
    struct mpi_rank *ranks;
    uint32_t rank_count;
    struct intern files;
    struct mpi_communicator *communicators; /* the first has all ranks */
    struct intern member_lists;             /* the text of each */
    uint64_t *sizes;
    size_t size_count;
    uint64_t action_count;
    uint64_t assumed_count; /* of collectives that say nothing of their communicator */
    bool has_any_source;
    bool has_marks;

    /* For the line that is being parsed. */
    struct span *words;
    size_t word_capacity;
    struct mpi_mark mark;
};

void mpi_trace_init(struct mpi_trace *trace, struct error *error);
void mpi_trace_free(struct mpi_trace *trace);

/* Whether `line` starts with a rank and the name of an action. */
bool mpi_trace_is_action(struct span line);

/* Adds the actions in the rest of `source`, which may be those of any ranks. */
bool mpi_trace_read(struct mpi_trace *trace, struct source *source, uint32_t actions_max);

/* Call this after the last file. It fails if a rank is missing or cut short. */
bool mpi_trace_finish(struct mpi_trace *trace);

/* Returns all that a wait or a test says of the request that an immediate action starts. */
uint64_t mpi_trace_key(uint32_t rank, const struct mpi_action *action);

/* Returns the name of a collective. */
const char *mpi_trace_name(const struct mpi_action *action);

/* Sets the error, with the file, the rank and the line before it. Returns false. */
bool mpi_trace_fail(const struct mpi_trace *trace, uint32_t rank, uint32_t line, const char *format,
                    ...) __attribute__((format(printf, 4, 5)));
