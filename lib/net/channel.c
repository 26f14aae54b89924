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
};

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
    sodium_memzero(channel, sizeof *channel);
    free(channel);
}

bool channel_is_ready(const struct channel *channel)
{
    return channel->state == READY;
}

void channel_send(struct channel *channel, struct span message)
{
    size_t size = LENGTH_SIZE + message.size + TAG_SIZE;
    uint8_t *frame = (uint8_t *)buf_reserve(channel->out, size);
    uint8_t *nonce = channel->nonces[channel->role];
    bytes_put(frame, LENGTH_SIZE, message.size);
    crypto_aead_chacha20poly1305_ietf_encrypt(
        frame + LENGTH_SIZE, NULL, (const uint8_t *)message.data, message.size, frame, LENGTH_SIZE,
        NULL, nonce, channel->keys[channel->role]);
    sodium_increment(nonce, NONCE_SIZE);
    channel->out->size += size;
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

enum channel_event channel_receive(struct channel *channel, struct buf *in, size_t *offset,
                                   struct span *message, struct error *error)
{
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
    /* A stranger cannot make us hold more than a proof. */
    if (size > (channel->state == READY ? CHANNEL_MESSAGE_MAX : 0))
        return reject(channel, error);
    if (in->size - *offset < LENGTH_SIZE + size + TAG_SIZE)
        return CHANNEL_INCOMPLETE;
    if (!decrypt(channel, (uint8_t *)frame, size))
        return reject(channel, error);
    *offset += LENGTH_SIZE + size + TAG_SIZE;
    *message = (struct span){frame + LENGTH_SIZE, size};
    enum channel_event event = channel->state == READY ? CHANNEL_MESSAGE : CHANNEL_READY;
    channel->state = READY;
    return event;
}
