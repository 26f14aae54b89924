/* One end of a session: a reliable, ordered stream of messages between an executor and a submitter
 * that survives reconnection. Each message is kept for resending until the peer has acknowledged
 * it. */
#pragma once

#include "falcon/proto/message.h"

/* A transport embeds this as the first member of its own record of a connection. */
struct connection {
    void *owner; /* the session that uses it, or NULL */
};

/* How a connection ended. */
enum connection_end {
    CONNECTION_CLOSED,  /* the peer closed it */
    CONNECTION_REFUSED, /* nothing listens there */
    CONNECTION_FAILED,  /* it failed or was reset, which says nothing of the peer */
};

/* Neither function calls back. */
struct transport {
    /* A lazy message may wait a moment for the next. */
    void (*send)(struct connection *connection, struct span message, bool is_lazy);
    /* Sends what it can, and frees the connection. */
    void (*close)(struct connection *connection);
};

/* Set `transport`, and start the rest from {0}. */
struct session {
    const struct transport *transport;
    struct connection *connection; /* or NULL */
    bool is_resumed;               /* all that is unacknowledged was sent on it */

    struct buf log; /* each message after its length */
    size_t log_start;
    uint64_t sent;
    uint64_t acknowledged;

    uint64_t received;
    size_t unreported_bytes;
};

/* Frees the log, and leaves the connection open. */
void session_free(struct session *session);

/* A message that is not sequenced is dropped if there is no connection. */
void session_send(struct session *session, const struct message *message);

/* Sends a message that is not sequenced, over a connection that has no session. */
void session_send_on(const struct transport *transport, struct connection *connection,
                     const struct message *message);

/* Counts a message that has arrived, or takes its acknowledgement. */
bool session_receive(struct session *session, const struct message *message, size_t size,
                     struct error *error);

/* Changes to another connection, which may be NULL, without closing the last one. */
void session_attach(struct session *session, struct connection *connection);

/* Sends again what the peer lacks. Call it once the peer has said what it has received. */
void session_resume(struct session *session);

static inline size_t session_unacknowledged_bytes(const struct session *session)
{
    return session->log.size - session->log_start;
}
