/* The TCP connections between executors and submitters, as the transport of their sessions. */
#pragma once

#include "falcon/core/session.h"
#include "net/stream.h"

/* These are called only from the loop. */
struct connections_handlers {
    /* The peer has proved that it holds the key. May be NULL. */
    void (*ready)(void *context, struct connection *connection);
    void (*message)(void *context, struct connection *connection, struct span message);
    /* The connection is freed afterwards. */
    void (*ended)(void *context, struct connection *connection, enum connection_end end,
                  const char *reason);
    /* A call cannot be taken for want of descriptors, as errno says. */
    void (*no_room)(void *context);
};

extern const struct transport connections_transport;

struct connections;

struct connections *connections_create(struct loop *loop,
                                       const struct connections_handlers *handlers, void *context);

/* Closes those that are left. */
void connections_destroy(struct connections *connections);

/* For a submitter. Its host shows each caller that it lives several times within `lease_ns`. */
bool connections_listen(struct connections *connections, struct address local,
                        struct channel_terms terms, int64_t lease_ns, struct error *error);
struct address connections_address(const struct connections *connections);

/* Stops reading messages, or goes on. */
void connections_pause(struct connections *connections, bool paused);

/* For an executor. A failure is told to `ended`. */
struct connection *connections_dial(struct connections *connections, struct address remote,
                                    const struct channel_terms *terms);

/* Sends the lazy messages now. */
void connections_flush(struct connections *connections);

/* As stream_confirm() and stream_is_delivered(). */
int64_t connection_confirm(struct connection *connection, int64_t now);
bool connection_is_delivered(const struct connection *connection);
