/* A stream's bytes, from a stranger and from a holder of the key. */
#include "fuzz.h"

#include <sodium.h>

#include "falcon/proto/message.h"
#include "net/channel.h"

static const struct channel_terms terms = {.secret = {1}};

/* Whatever a stranger sends, it is never taken for a peer. */
static void from_stranger(enum channel_role role, struct span bytes)
{
    struct buf in = {0};
    struct buf out = {0};
    struct channel *channel = channel_create(role, &terms, &out);
    size_t offset = 0;
    struct span message;
    struct error error;
    buf_add(&in, bytes);
    enum channel_event event = channel_receive(channel, &in, &offset, &message, &error);
    REQUIRE((event == CHANNEL_INCOMPLETE || event == CHANNEL_BROKEN) && !channel_is_ready(channel));
    channel_destroy(channel);
    buf_free(&in);
    buf_free(&out);
}

/* What is decoded is written back as it came, but for fields of a later version. */
static void from_peer(struct span bytes)
{
    struct message message;
    struct error error;
    struct buf again = {0};
    if (message_decode(bytes, &message, &error)) {
        message_encode(&message, &again);
        REQUIRE(again.size <= bytes.size && sodium_memcmp(again.data, bytes.data, again.size) == 0);
    }
    buf_free(&again);
}

static enum channel_event take(struct channel *channel, struct buf *in, struct buf *heard)
{
    size_t offset = 0;
    struct span message;
    struct error error;
    enum channel_event event = channel_receive(channel, in, &offset, &message, &error);
    if (event == CHANNEL_MESSAGE) {
        buf_add(heard, message);
        buf_add_byte(heard, '\n');
    }
    buf_drop(in, offset);
    return event;
}

/* Each line is a message. However they are bundled, they arrive as they were sent. */
static void through_bundles(struct span bytes)
{
    struct buf up = {0};
    struct buf down = {0};
    struct buf sent = {0};
    struct buf heard = {0};
    struct channel *caller = channel_create(CHANNEL_CALLER, &terms, &up);
    struct channel *listener = channel_create(CHANNEL_LISTENER, &terms, &down);
    take(listener, &up, &heard);
    REQUIRE(take(caller, &down, &heard) == CHANNEL_READY);
    for (struct span line; span_split(&bytes, '\n', &line);) {
        (span_starts_with(line, "!") ? channel_send : channel_queue)(caller, line);
        buf_add(&sent, line);
        buf_add_byte(&sent, '\n');
    }
    channel_flush(caller);
    while (up.size)
        REQUIRE(take(listener, &up, &heard) != CHANNEL_BROKEN);
    REQUIRE(span_equal(buf_span(&heard), buf_span(&sent)));
    channel_destroy(caller);
    channel_destroy(listener);
    buf_free(&up);
    buf_free(&down);
    buf_free(&sent);
    buf_free(&heard);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = {(const char *)data, size};
    REQUIRE(sodium_init() >= 0);
    from_stranger(size % 2 ? CHANNEL_CALLER : CHANNEL_LISTENER, bytes);
    from_peer(bytes);
    through_bundles(bytes);
    return 0;
}
