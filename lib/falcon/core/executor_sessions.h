/* The whole of an executor's protocol: its sessions with submitters, the tasks that it claims and
 * holds under their leases, and through falcon/core/executor.h its dealings with the switch. The
 * caller brings the events and the time, and its host makes the connections and runs the tasks. */
#pragma once

#include "falcon/core/executor.h"
#include "falcon/core/executor_claims.h"
#include "falcon/core/session.h"

/* Only `start` and `start_call` may call back, to end the execution that they are given. */
struct executor_host {
    const struct transport *transport;

    /* Where the task's submitter listens. */
    struct address (*locate)(void *context, const struct wire_task *task);
    /* Starts to connect. What comes of it is told later. */
    struct connection *(*dial)(void *context, uint64_t job, struct address address);
    /* Is called after each heartbeat is sent. Returns the latest time, or 0, such that the peer's
     * host has a message which the peer had not read by then. */
    int64_t (*confirm)(struct connection *connection, int64_t now);
    /* Whether the peer's host has all that was sent, so that closing can lose none of it. */
    bool (*is_delivered)(const struct connection *connection);
    void (*send_packet)(void *context, const struct wire_packet *packet);

    struct call_keys (*keys_of)(void *context, uint64_t job);
    bool (*has_function)(void *context, uint64_t function);
    /* Start a task that a GRANT or a CALL describes, and a call that came through the switch. */
    void (*start)(void *context, struct execution *execution, const struct message *job,
                  const struct message *grant);
    void (*start_call)(void *context, struct execution *execution, const struct call *call,
                       int64_t now);
    /* Its `lease_end` has changed. */
    void (*renew)(void *context, struct execution *execution);
    /* It may send output again. */
    void (*resume)(void *context, struct execution *execution);
    /* Asks it to end soon. Its output and result will be dropped. */
    void (*cancel)(void *context, struct execution *execution);

    error_warner *warn;
};

/* What it points to must last. */
struct executor_sessions_setup {
    const struct executor_host *host;
    void *context;
    struct executor *executor;
    uint64_t id; /* random; the sessions' ids follow it */
    struct span node;
    struct span provided; /* words: its tags */
    bool is_private;      /* it has one submitter, whose going is no news */
};

struct executor_sessions;

struct executor_sessions *executor_sessions_create(const struct executor_sessions_setup *setup);

/* Closes the connections, and frees the executions that are left without telling the host. */
void executor_sessions_destroy(struct executor_sessions *sessions);

/* A connection's peer has proved that it holds the key. */
void executor_sessions_connect(struct executor_sessions *sessions, int64_t now,
                               struct connection *connection);
void executor_sessions_receive(struct executor_sessions *sessions, int64_t now,
                               struct connection *connection, struct span bytes);

/* A connection has ended. The caller frees it. */
void executor_sessions_disconnect(struct executor_sessions *sessions, int64_t now,
                                  struct connection *connection, enum connection_end how,
                                  const char *reason);

/* Starts the tasks that the switch has assigned, and does what is due. Call it after any event, and
 * again at the time that it returns. */
int64_t executor_sessions_advance(struct executor_sessions *sessions, int64_t now);

/* Takes no more tasks. The second also ends those that run, without a result. */
void executor_sessions_drain(struct executor_sessions *sessions);
void executor_sessions_cancel(struct executor_sessions *sessions);

/* Whether closing now could lose a result. */
bool executor_sessions_have_undelivered(const struct executor_sessions *sessions);
