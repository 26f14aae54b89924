/* A channel over TCP, driven by an event loop. */
#pragma once

#include "net/address.h"
#include "net/channel.h"
#include "net/loop.h"

/* These are called only from the loop, never from within a stream_* call. Only `closed` may destroy
 * the stream, and it must. */
struct stream_handlers {
    void (*ready)(void *context);
    /* Failure closes the stream. */
    bool (*message)(void *context, struct span message, struct error *error);
    /* All that was sent has left. May be NULL. */
    void (*drained)(void *context);
    /* `gone` says that the peer hung up or was not listening, and nothing else went wrong. */
    void (*closed)(void *context, bool gone, const char *reason);
};

struct stream;

/* These return a descriptor, or -1. stream_call() and stream_accept() then leave errno set. */
int stream_listen(struct address local, struct error *error);
int stream_call(struct address remote);
int stream_accept(int listener, struct address *remote);

/* Takes over a descriptor from stream_call() or stream_accept(). */
struct stream *stream_create(struct loop *loop, int fd, enum channel_role role,
                             const struct channel_terms *terms,
                             const struct stream_handlers *handlers, void *context);
void stream_destroy(struct stream *stream);

bool stream_is_ready(const struct stream *stream);

/* Only once the stream is ready. Messages leave together, after the events now being handled. */
void stream_send(struct stream *stream, struct span message);

/* The same, but the message waits for the next one, for stream_flush(), or for 10 ms. */
void stream_send_lazily(struct stream *stream, struct span message);
void stream_flush(struct stream *stream);

/* The bytes that have not left yet. */
size_t stream_backlog(const struct stream *stream);

/* Whether the peer's host has all that was sent, so that closing can lose none of it. */
bool stream_is_delivered(const struct stream *stream);

/* Whether the peer's host owes an acknowledgement, and has sent none for `ns`. A peer that merely
 * does not read is not such. */
bool stream_is_unheard(const struct stream *stream, int64_t ns);

/* Stops reading, so that the peer comes to wait, or goes on again. */
void stream_pause(struct stream *stream, bool paused);
