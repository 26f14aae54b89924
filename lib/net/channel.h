/* Authenticated, encrypted messages between two holders of one secret. Does no I/O.
 * falcon-protocol(7) gives the handshake and the frames. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

enum {
    CHANNEL_SECRET_SIZE = 32,
    CHANNEL_MESSAGE_MAX = 32 << 20, /* 16 MiB of data, and any command line and environment */
};

enum channel_role { CHANNEL_CALLER, CHANNEL_LISTENER };

/* What both ends must agree on. */
struct channel_terms {
    uint8_t secret[CHANNEL_SECRET_SIZE];
    uint64_t subject; /* what the channel is for; it travels in clear */
};

enum channel_event {
    CHANNEL_INCOMPLETE, /* more bytes are needed */
    CHANNEL_READY,      /* the peer has just proved that it holds the secret */
    CHANNEL_MESSAGE,
    CHANNEL_BROKEN,
};

struct channel;

/* The channel appends all bytes for its peer to `out`, which must outlive it. */
struct channel *channel_create(enum channel_role role, const struct channel_terms *terms,
                               struct buf *out);
void channel_destroy(struct channel *channel);

bool channel_is_ready(const struct channel *channel);

/* Appends a message for the peer. The channel must be ready. */
void channel_send(struct channel *channel, struct span message);

/* As channel_send(), but a short message is held back until the next channel_flush() or
 * channel_send(). Those that are held share a frame, which saves most of the cost of encryption. */
void channel_queue(struct channel *channel, struct span message);
bool channel_has_queued(const struct channel *channel);
void channel_flush(struct channel *channel);

/* Handles the bytes of `in` from `*offset` on, up to the next event, and advances `*offset`. A
 * message is decrypted in place. */
enum channel_event channel_receive(struct channel *channel, struct buf *in, size_t *offset,
                                   struct span *message, struct error *error);
