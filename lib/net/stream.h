/* A TCP connection that carries the encrypted messages of net/channel.h, driven by an event
 * loop. */
#pragma once

#include "net/address.h"
#include "net/channel.h"
#include "net/loop.h"

enum stream_end {
    STREAM_CLOSED,  /* by the peer */
    STREAM_RESET,   /* by the peer's host, or by us after a message that was not authentic */
    STREAM_REFUSED, /* nothing listens there */
    STREAM_FAILED,
};

/* These are called only from the loop, never from within a stream_* call. Any may destroy the
 * stream, and `closed` must. */
struct stream_handlers {
    void (*ready)(void *context);
    void (*message)(void *context, struct span message);
    void (*closed)(void *context, enum stream_end end, const char *reason);
};

struct stream;

/* An IP address and a range of ports, of which a listener takes the first that is free. With ports
 * of 0 the kernel chooses. */
struct stream_range {
    uint32_t ip;
    uint16_t first_port;
    uint16_t last_port;
};

/* These return a descriptor, or else -1 with errno set. */
int stream_listen(struct stream_range range, struct error *error);
int stream_call(struct address remote);
int stream_accept(int listener, struct address *remote);

/* Takes over a descriptor from stream_call() or stream_accept(). */
struct stream *stream_create(struct loop *loop, int fd, enum channel_role role,
                             const struct channel_terms *terms,
                             const struct stream_handlers *handlers, void *context);

/* Sends what the socket will take, and closes it. */
void stream_destroy(struct stream *stream);

/* Makes the peer of a TCP socket see an orderly end. A socket that is closed with bytes unread
 * would send a reset. */
void stream_finish(int fd);

bool stream_is_ready(const struct stream *stream);

/* Queues a message; the stream must be ready. The messages leave together, after the events that
 * are now being handled. */
void stream_send(struct stream *stream, struct span message);

/* Like stream_send(), but the message waits for the next one, for stream_flush(), or for 10 ms. */
void stream_send_lazily(struct stream *stream, struct span message);
void stream_flush(struct stream *stream);

/* Has the kernel send a segment whenever the stream has been idle for `seconds`. */
void stream_keep_alive(struct stream *stream, int seconds);

/* Whether the peer's host has all that was sent, so that closing can lose none of it. */
bool stream_is_delivered(const struct stream *stream);

/* Finds out from TCP's acknowledgements how recently the peer was reachable. Call it from time to
 * time, just after sending a message. Returns the latest time T such that the peer's host is known
 * to have a message which the peer had not read by T, or 0. A peer that does not read at all must
 * use stream_keep_alive() for this to work. */
int64_t stream_confirm(struct stream *stream, int64_t now);

/* Pauses or resumes reading. While it is paused, TCP's flow control makes the peer wait. */
void stream_pause(struct stream *stream, bool paused);
