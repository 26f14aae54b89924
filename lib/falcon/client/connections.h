/* The TCP connections between executors and submitters: listening, dialling, and the `struct
 * transport` through which sessions send. */
#pragma once

#include "base/options.h"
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
    /* A connection cannot be accepted for lack of descriptors. errno has the cause. */
    void (*no_room)(void *context);
};

extern const struct transport connections_transport;

struct connections;

struct connections *connections_create(struct loop *loop,
                                       const struct connections_handlers *handlers, void *context);

/* Closes the connections that are left. */
void connections_destroy(struct connections *connections);

/* The TCP ports on one of which a submitter may listen. {0} is any. */
struct connections_ports {
    uint16_t first;
    uint16_t last;
};

/* Parses LO-HI, or one port. */
options_setter connections_set_ports;

/* Listens, for a submitter. Any `ports` replace those of `local`. Its kernel sends each peer
 * several keepalives within `lease_ns`. */
bool connections_listen(struct connections *connections, struct stream_range local,
                        struct connections_ports ports, struct channel_terms terms,
                        int64_t lease_ns, struct error *error);
struct address connections_address(const struct connections *connections);

/* Stops or resumes reading messages. */
void connections_pause(struct connections *connections, bool paused);

/* Connects, for an executor. A failure is reported to `ended`. */
struct connection *connections_dial(struct connections *connections, struct address remote,
                                    const struct channel_terms *terms);

/* Sends the lazy messages now. */
void connections_flush(struct connections *connections);

/* These call stream_confirm() and stream_is_delivered(). */
int64_t connection_confirm(struct connection *connection, int64_t now);
bool connection_is_delivered(const struct connection *connection);
