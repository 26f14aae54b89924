/* What executors and submitters say to each other over a stream. See falcon-protocol(7). */
#pragma once

#include "base/buf.h"
#include "net/stream.h"

enum message_type {
    /* From the executor. */
    MESSAGE_NODE = 0x01,    /* features, node */
    MESSAGE_CLAIM = 0x02,   /* serial */
    MESSAGE_OUTPUT = 0x03,  /* serial, fd, data */
    MESSAGE_RESULT = 0x04,  /* serial, cause, exit, signal, run_ns */
    MESSAGE_DECLINE = 0x05, /* serial: it was granted, and has not been started */
    MESSAGE_ALIVE = 0x06,   /* a heartbeat */
    MESSAGE_PROVIDE = 0x07, /* tags */
    MESSAGE_ASK_CLOCK = 0x08,
    MESSAGE_HOLD = 0x09,   /* serial: a call that started unclaimed still runs */
    MESSAGE_RETURN = 0x0a, /* serial, cause, exit, time_ns of its start, run_ns, data */

    /* From the submitter. */
    MESSAGE_JOB = 0x81,    /* features, umask, cwd, env */
    MESSAGE_GRANT = 0x82,  /* serial, timeout_ns, argv, cwd, env */
    MESSAGE_REFUSE = 0x83, /* serial */
    MESSAGE_CALL = 0x84,   /* serial, timeout_ns, apart, name, data: grants a function task */
    MESSAGE_CLOCK = 0x85,  /* time_ns */
};

/* What an executor does. */
enum {
    MESSAGE_FEATURE_HEARTBEAT = 1, /* sends heartbeats, as falcon/core/lease.h has them */
    MESSAGE_FEATURE_CALLS = 2,     /* runs functions */
};

/* How a task ended. */
enum message_cause { CAUSE_EXITED, CAUSE_SIGNALED, CAUSE_NOT_STARTED, CAUSE_TIMED_OUT };

/* A message uses the fields that its type lists. `argv`, `env` and `tags` are lists of words. */
struct message {
    enum message_type type;
    uint64_t serial;
    uint64_t features;
    uint64_t umask;
    uint64_t timeout_ns; /* 0 for none */
    uint64_t fd;         /* 1 or 2 */
    uint64_t cause;
    uint64_t exit;
    uint64_t signal;
    uint64_t run_ns;
    uint64_t time_ns;
    uint64_t apart; /* 1 to run the function in a process of its own */
    struct span node;
    struct span data;
    struct span argv;
    struct span cwd;
    struct span env;
    struct span name;
    struct span tags;
};

void message_encode(const struct message *message, struct buf *out);
void message_send(struct stream *stream, const struct message *message);

/* The spans point into `bytes`. Unknown types and further fields are left for later versions, and
 * are no error. */
bool message_decode(struct span bytes, struct message *message, struct error *error);
