/* The top of the executor's protocol. It keeps a session with each submitter, sends heartbeats,
 * reconnects, and ends a session's tasks when its lease runs out. It passes tasks to
 * executor_claims.h and datagrams to executor.h. It does no I/O: the caller supplies the events and
 * the time, and a `struct executor_host` makes the connections and runs the tasks. */
#pragma once

#include "falcon/core/executor.h"
#include "falcon/core/executor_claims.h"
#include "falcon/core/session.h"

/* The services of the system. Only `start`, `start_call` and `finish_workers` may call back. */
struct executor_host {
    const struct transport *transport;

    /* Returns the address at which the task's submitter listens. */
    struct address (*locate)(void *context, const struct wire_task *task);
    /* Starts to connect. The outcome is reported later. */
    struct connection *(*dial)(void *context, uint64_t job, struct address address);
    /* Is called after each heartbeat is sent. Returns the latest time by which the peer's host is
     * known to have received a message that the peer had not yet read, or 0. */
    int64_t (*confirm)(struct connection *connection, int64_t now);
    /* Returns whether the peer's host has all that was sent, so that closing can lose none of
     * it. */
    bool (*is_delivered)(const struct connection *connection);
    void (*send_packet)(void *context, const struct wire_packet *packet);

    struct call_keys (*keys_of)(void *context, uint64_t job);
    bool (*has_function)(void *context, uint64_t function);
    /* These start the task of a GRANT or a CALL, and a call that came through the switch. If no
     * slot is free, the host queues the task, and starts it later unless its lease has ended. */
    void (*start)(void *context, struct execution *execution, const struct message *job,
                  const struct message *grant);
    void (*start_call)(void *context, struct execution *execution, const struct call *call,
                       int64_t now);
    /* Gives the next bytes of a granted command's block, which never exceed what is missing. */
    void (*add_input)(void *context, struct execution *execution, struct span bytes);
    /* Forgets an execution that is still queued. Returns false if it has started. */
    bool (*withdraw)(void *context, struct execution *execution);
    /* The execution's `lease_end` has changed. */
    void (*renew)(void *context, struct execution *execution);
    /* The execution may send output again. */
    void (*resume)(void *context, struct execution *execution);
    /* Asks the execution to end soon. Its output and result will be dropped. */
    void (*cancel)(void *context, struct execution *execution);

    /* These take the `handle` of executor_workers.h. The first tells when the session's lease ends.
     * The second closes the workers' stdin. After the third, the host must not use the session. */
    void (*renew_workers)(void *handle, int64_t lease_end);
    void (*finish_workers)(void *handle);
    void (*kill_workers)(void *handle);

    error_warner *warn;
};

/* All that this points to must outlive the sessions. */
struct executor_sessions_setup {
    const struct executor_host *host;
    void *context;
    struct executor *executor;
    uint64_t id; /* random; the sessions' ids follow it */
    struct span node;
    struct span provided; /* words: its tags */
    bool is_private;      /* it has one submitter, and ends with it */
};

struct executor_sessions *executor_sessions_create(const struct executor_sessions_setup *setup);

/* Closes the connections, and frees the executions that are left without telling the host. */
void executor_sessions_destroy(struct executor_sessions *sessions);

/* Reports that a connection's peer has proved that it holds the key. */
void executor_sessions_connect(struct executor_sessions *sessions, int64_t now,
                               struct connection *connection);
void executor_sessions_receive(struct executor_sessions *sessions, int64_t now,
                               struct connection *connection, struct span bytes);

/* Reports that a connection has ended. The caller frees it. */
void executor_sessions_disconnect(struct executor_sessions *sessions, int64_t now,
                                  struct connection *connection, enum connection_end how,
                                  const char *reason);

/* Starts the tasks that the switch has assigned, gives back those that wait too long, and does what
 * is due. Call it after any event, and again at the time that it returns. */
int64_t executor_sessions_advance(struct executor_sessions *sessions, int64_t now);

/* These stop taking tasks. The second also ends the running ones, without a result. */
void executor_sessions_drain(struct executor_sessions *sessions);
void executor_sessions_cancel(struct executor_sessions *sessions);

/* Returns whether closing the connections now could lose a result, or what a worker prints. */
bool executor_sessions_have_undelivered(const struct executor_sessions *sessions);
