/* Encodes the messages that an executor and a submitter exchange over TCP. See
 * falcon-protocol(7). */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Types with this bit belong to a session. They are counted, and are sent again over a new
 * connection until the peer has acknowledged them. The others belong to one connection. */
enum { MESSAGE_SEQUENCED = 0x40 };

enum message_type {
    MESSAGE_ACK = 0x01, /* received */

    /* From the executor. */
    MESSAGE_HELLO = 0x02, /* session, executor, generation, received, stamp, node, tags, slots, and
                             its capacity as data */
    MESSAGE_PING = 0x03,  /* received, stamp */
    MESSAGE_BYE = 0x04,   /* ends a session; a grant without a result was not started */
    MESSAGE_LIVENESS = 0x05, /* session: an idle connection, which ends with the executor */
    MESSAGE_CLAIM = 0x41,    /* serial, digest */
    MESSAGE_OUTPUT = 0x42,   /* serial, fd, data; serial 0 is a worker without a task */
    MESSAGE_RESULT = 0x43,   /* serial, cause, flags, exit, signal, time_ns, run_ns, data, usage */
    MESSAGE_DECLINE = 0x44,  /* serial: a grant or a call that will not be started here */
    MESSAGE_HOLD = 0x45,     /* serial: a call that started unclaimed still runs */
    MESSAGE_BATCH = 0x46,    /* data: results that may have been lost in the switch */
    MESSAGE_FENCED = 0x47,   /* number */
    MESSAGE_DRAINING = 0x48, /* the executor takes no more tasks */
    MESSAGE_FINISHED = 0x49, /* the job's workers have exited */
    MESSAGE_FAULT = 0x4a,    /* data: how a worker has broken its protocol, which fails the job */
    MESSAGE_SURPLUS = 0x4b,  /* data: a FAULT that puts the worker's earlier answers in doubt */
    MESSAGE_RESERVE = 0x4c,  /* serial, digest: room is collected for it; serial 0 ends that */

    /* From the submitter. */
    MESSAGE_WELCOME = 0x81,  /* received, stamp, time_ns, duration_ns of the lease */
    MESSAGE_PONG = 0x82,     /* received, stamp, time_ns */
    MESSAGE_EXPIRED = 0x83,  /* the session is over, and its tasks may be running elsewhere */
    MESSAGE_JOB = 0xc1,      /* umask, cwd, env, flags, argv of the worker, data for its stdin */
    MESSAGE_GRANT = 0xc2,    /* serial, attempt, duration_ns of the timeout, argv, cwd, env, flags,
                               and as `first` the serial that was claimed if that is another;
                               for its stdin name, number and data: see below */
    MESSAGE_CALL = 0xc3,     /* serial, duration_ns of the timeout, flags, name, data, number,
  first as in a GRANT */
    MESSAGE_REFUSE = 0xc4,   /* serial, duration_ns for which the slot is to stay unused */
    MESSAGE_FENCE = 0xc5,    /* number, data: serials that must not start unclaimed any more */
    MESSAGE_RECEIPT = 0xc6,  /* first, number: the batches that came through the switch */
    MESSAGE_REST = 0xc7,     /* every call must be claimed, until one is granted */
    MESSAGE_CONTEXT = 0xc8,  /* number, data: see core/context.h */
    MESSAGE_FINISH = 0xc9,   /* every task has its result, so the workers may exit */
    MESSAGE_RESERVED = 0xca, /* serial, duration_ns for which its kind of task has waited */
    MESSAGE_UNRESERVED = 0xcb, /* serial, flags: the room is not needed */
    MESSAGE_INPUT = 0xcc,      /* serial, data: the next bytes of a granted task's block */
};

/* How a task ended. */
enum message_cause {
    CAUSE_EXITED,
    CAUSE_SIGNALED,
    CAUSE_NOT_STARTED,
    CAUSE_TIMED_OUT,
    CAUSE_OUT_OF_MEMORY, /* it was killed for using more than it had asked for */
};

/* Exit statuses, as a shell reports them. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALED = 128 };

enum message_flag {
    MESSAGE_ISOLATED = 1,     /* CALL: run the function in a process of its own */
    MESSAGE_INTERRUPTED = 2,  /* RESULT: it failed as its executor was told to stop */
    MESSAGE_STILL_RUNS = 4,   /* RESULT: a function that timed out has not returned */
    MESSAGE_BAD_PROGRAM = 8,  /* RESULT: the program could not be executed */
    MESSAGE_NO_PREFETCH = 16, /* JOB: claim a task only for a free slot */
    MESSAGE_FRAMED = 32,      /* JOB: the worker reads and writes frames, and not lines */
    MESSAGE_LOGGED = 64,      /* JOB: fetch commands ahead only over a slow network */
    MESSAGE_SIZED = 128,      /* GRANT, CALL: the task has needs */
    MESSAGE_JOB_SIZED = 256,  /* GRANT, CALL: some task of its job has */
    MESSAGE_UNNEEDED = 512,   /* UNRESERVED: enough other executors collect room for it */
};

/* The executor puts the slot's number in the place of this text, where a GRANT's `slot_marks` say.
 * A mark is the distance from the text's start to the end of `argv`. They fall from first to last.
 */
#define MESSAGE_SLOT_TEXT "{%}"
enum { MESSAGE_MARK_SIZE = 4 };

/* A message uses the fields that its type lists. `argv`, `env` and `tags` are lists of words. A
 * CALL without a name is for the job's worker, and its `number` is that of its context, or 0.
 *
 * A GRANT's `number` is the size of the block that is its stdin. `name` is then a path to the
 * block, or else `data` is its start. Without a block, any `name` is a file that is the stdin. */
struct message {
    enum message_type type;
    uint64_t session;
    uint64_t executor;
    uint64_t generation;  /* the connections that the session has had before */
    uint64_t received;    /* the sequenced messages that the sender has had */
    uint64_t stamp;       /* the executor's clock, which the answer repeats */
    uint64_t time_ns;     /* the submitter's clock, or the date at which a function started */
    uint64_t duration_ns; /* 0 for none */
    uint64_t serial;
    uint64_t digest; /* of the needs that the executor has booked, or 0; see fit.h */
    uint64_t attempt;
    uint64_t first;
    uint64_t number;
    uint64_t slots;
    uint64_t umask;
    uint64_t fd; /* 1 or 2 */
    uint64_t cause;
    uint64_t flags;
    uint64_t exit;
    uint64_t signal;
    uint64_t run_ns;
    uint64_t cpu_ns; /* this and the next are a result's usage */
    uint64_t max_rss_bytes;
    struct span node;
    struct span data;
    struct span argv;
    struct span cwd;
    struct span env;
    struct span name;
    struct span tags;
    struct span slot_marks;
};

/* Returns how many bytes of a task's block are to follow its GRANT, in INPUT messages. */
static inline uint64_t message_missing_input(const struct message *grant)
{
    return grant->type == MESSAGE_GRANT && !grant->name.size ? grant->number - grant->data.size : 0;
}

void message_encode(const struct message *message, struct buf *out);

/* The message's spans point into `bytes`. An unknown type or extra fields are no error, so that a
 * later version can add them. */
bool message_decode(struct span bytes, struct message *message, struct error *error);

/* Appends a GRANT's `argv` with the number of `slot` at its marks. */
void message_write_argv(const struct message *grant, unsigned slot, struct buf *out);
