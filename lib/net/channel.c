#include "net/channel.h"

#include <sodium.h>

#include "base/bytes.h"
#include "base/mem.h"

enum {
    VERSION = 2,
    LENGTH_SIZE = 4,
    TAG_SIZE = crypto_aead_chacha20poly1305_IETF_ABYTES,
    KEY_SIZE = crypto_aead_chacha20poly1305_IETF_KEYBYTES,
    NONCE_SIZE = crypto_aead_chacha20poly1305_IETF_NPUBBYTES,
    BUNDLE_MAX = 4096,
};

/* This bit of a frame's length marks a bundle: several messages, each after its own length. */
#define BUNDLE_BIT ((size_t)1 << 31)

static const uint8_t magic[6] = {'F', 'A', 'L', 'C', 'O', 'N'};

struct hello {
    uint8_t magic[sizeof magic];
    uint8_t version[2];
    uint8_t subject[8];
    uint8_t public_key[crypto_scalarmult_BYTES];
};

/* Arrays of two are indexed by the role that sends. */
struct channel {
    enum channel_role role;
    enum { AWAITING_HELLO, AWAITING_PROOF, READY } state;
    struct channel_terms terms;
    struct buf *out;
    struct buf queued;  /* the next bundle, in clear */
    size_t bundle_left; /* the decrypted bytes of a bundle that are still to be delivered */
    uint8_t private_key[crypto_scalarmult_SCALARBYTES];
    struct hello hellos[2];
    uint8_t keys[2][KEY_SIZE];
    uint8_t nonces[2][NONCE_SIZE];
};

static enum channel_role peer_of(const struct channel *channel)
{
    return channel->role == CHANNEL_CALLER ? CHANNEL_LISTENER : CHANNEL_CALLER;
}

static void send_hello(struct channel *channel)
{
    struct hello *hello = &channel->hellos[channel->role];
    memcpy(hello->magic, magic, sizeof magic);
    bytes_put(hello->version, sizeof hello->version, VERSION);
    bytes_put(hello->subject, sizeof hello->subject, channel->terms.subject);
    crypto_kx_keypair(hello->public_key, channel->private_key);
    buf_add(channel->out, (struct span){(const char *)hello, sizeof *hello});
}

struct channel *channel_create(enum channel_role role, const struct channel_terms *terms,
                               struct buf *out)
{
    struct channel *channel = mem_new(struct channel);
    channel->role = role;
    channel->terms = *terms;
    channel->out = out;
    if (role == CHANNEL_CALLER)
        send_hello(channel);
    return channel;
}

void channel_destroy(struct channel *channel)
{
    if (!channel)
        return;
    buf_free(&channel->queued);
    sodium_memzero(channel, sizeof *channel);
    free(channel);
}

bool channel_is_ready(const struct channel *channel)
{
    return channel->state == READY;
}

static void send_frame(struct channel *channel, struct span message, size_t flags)
{
    size_t size = LENGTH_SIZE + message.size + TAG_SIZE;
    uint8_t *frame = (uint8_t *)buf_reserve(channel->out, size);
    uint8_t *nonce = channel->nonces[channel->role];
    bytes_put(frame, LENGTH_SIZE, message.size | flags);
    crypto_aead_chacha20poly1305_ietf_encrypt(
        frame + LENGTH_SIZE, NULL, (const uint8_t *)message.data, message.size, frame, LENGTH_SIZE,
        NULL, nonce, channel->keys[channel->role]);
    sodium_increment(nonce, NONCE_SIZE);
    channel->out->size += size;
}

bool channel_has_queued(const struct channel *channel)
{
    return channel->queued.size > 0;
}

void channel_flush(struct channel *channel)
{
    if (channel->queued.size)
        send_frame(channel, buf_span(&channel->queued), BUNDLE_BIT);
    channel->queued.size = 0;
}

void channel_send(struct channel *channel, struct span message)
{
    channel_flush(channel);
    send_frame(channel, message, 0);
}

void channel_queue(struct channel *channel, struct span message)
{
    struct buf *queued = &channel->queued;
    if (LENGTH_SIZE + message.size > BUNDLE_MAX) {
        channel_send(channel, message);
        return;
    }
    if (queued->size + LENGTH_SIZE + message.size > BUNDLE_MAX)
        channel_flush(channel);
    bytes_put(buf_reserve(queued, LENGTH_SIZE + message.size), LENGTH_SIZE, message.size);
    queued->size += LENGTH_SIZE;
    buf_add(queued, message);
}

/* The keys depend on the secret, so only its holders agree on them. They also depend on both ends'
 * fresh key pairs, which gives forward secrecy: a recording stays useless if the secret leaks. */
static bool derive_keys(struct channel *channel)
{
    uint8_t material[sizeof channel->hellos + crypto_scalarmult_BYTES];
    memcpy(material, channel->hellos, sizeof channel->hellos);
    bool agreed = crypto_scalarmult(material + sizeof channel->hellos, channel->private_key,
                                    channel->hellos[peer_of(channel)].public_key) == 0;
    crypto_generichash((uint8_t *)channel->keys, sizeof channel->keys, material, sizeof material,
                       channel->terms.secret, sizeof channel->terms.secret);
    sodium_memzero(material, sizeof material);
    sodium_memzero(channel->private_key, sizeof channel->private_key);
    return agreed;
}

static bool receive_hello(struct channel *channel, const char *bytes, struct error *error)
{
    struct hello *hello = &channel->hellos[peer_of(channel)];
    memcpy(hello, bytes, sizeof *hello);
    unsigned version = (unsigned)bytes_get(hello->version, sizeof hello->version);
    if (memcmp(hello->magic, magic, sizeof magic) != 0)
        return error_system(error, "it does not speak Falcon's protocol");
    if (version != VERSION) {
        if (channel->role == CHANNEL_LISTENER) {
            channel->terms.subject = 0; /* a stranger learns only our version */
            send_hello(channel);
        }
        return error_system(error,
                            "it speaks version %u of the protocol, not %d; install one release of "
                            "Falcon tools on every host",
                            version, VERSION);
    }
    if (bytes_get(hello->subject, sizeof hello->subject) != channel->terms.subject)
        return error_system(error, "it speaks of another job");
    if (channel->role == CHANNEL_LISTENER)
        send_hello(channel);
    if (!derive_keys(channel))
        return error_system(error, "its public key is weak");
    channel_send(channel, span_of("")); /* the proof */
    channel->state = AWAITING_PROOF;
    return true;
}

static bool decrypt(struct channel *channel, uint8_t *frame, size_t size)
{
    uint8_t *nonce = channel->nonces[peer_of(channel)];
    uint8_t *body = frame + LENGTH_SIZE;
    bool genuine = crypto_aead_chacha20poly1305_ietf_decrypt(
                       body, NULL, NULL, body, size + TAG_SIZE, frame, LENGTH_SIZE, nonce,
                       channel->keys[peer_of(channel)]) == 0;
    sodium_increment(nonce, NONCE_SIZE);
    return genuine;
}

static enum channel_event reject(const struct channel *channel, struct error *error)
{
    error_system(error, "%s",
                 channel->state == READY ? "a message was altered on the way"
                                         : "it holds another key");
    return CHANNEL_BROKEN;
}

static enum channel_event take_bundled(struct channel *channel, const struct buf *in,
                                       size_t *offset, struct span *message, struct error *error)
{
    const char *at = in->data + *offset;
    size_t size = channel->bundle_left >= LENGTH_SIZE ? bytes_get(at, LENGTH_SIZE) : 0;
    if (channel->bundle_left < LENGTH_SIZE + size) {
        error_system(error, "it sent a malformed bundle of messages");
        return CHANNEL_BROKEN;
    }
    *message = (struct span){at + LENGTH_SIZE, size};
    channel->bundle_left -= LENGTH_SIZE + size;
    *offset += LENGTH_SIZE + size + (channel->bundle_left ? 0 : TAG_SIZE);
    return CHANNEL_MESSAGE;
}

enum channel_event channel_receive(struct channel *channel, struct buf *in, size_t *offset,
                                   struct span *message, struct error *error)
{
    if (channel->bundle_left)
        return take_bundled(channel, in, offset, message, error);
    if (channel->state == AWAITING_HELLO) {
        if (in->size - *offset < sizeof(struct hello))
            return CHANNEL_INCOMPLETE;
        if (!receive_hello(channel, in->data + *offset, error))
            return CHANNEL_BROKEN;
        *offset += sizeof(struct hello);
    }
    if (in->size - *offset < LENGTH_SIZE)
        return CHANNEL_INCOMPLETE;
    char *frame = in->data + *offset;
    size_t size = bytes_get(frame, LENGTH_SIZE);
    bool is_bundle = channel->state == READY && size & BUNDLE_BIT;
    size -= is_bundle ? BUNDLE_BIT : 0;
    /* A stranger cannot make us hold more than a proof. */
    if (size > (channel->state == READY ? CHANNEL_MESSAGE_MAX : 0))
        return reject(channel, error);
    if (in->size - *offset < LENGTH_SIZE + size + TAG_SIZE)
        return CHANNEL_INCOMPLETE;
    if (!decrypt(channel, (uint8_t *)frame, size))
        return reject(channel, error);
    if (is_bundle) {
        *offset += LENGTH_SIZE;
        channel->bundle_left = size;
        return take_bundled(channel, in, offset, message, error);
    }
    *offset += LENGTH_SIZE + size + TAG_SIZE;
    *message = (struct span){frame + LENGTH_SIZE, size};
    enum channel_event event = channel->state == READY ? CHANNEL_MESSAGE : CHANNEL_READY;
    channel->state = READY;
    return event;
}
