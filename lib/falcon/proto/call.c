#include "falcon/proto/call.h"

#include <sodium.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "falcon/proto/placement.h"

enum { SEAL_SIZE = crypto_shorthash_BYTES, TAG_SIZE = crypto_aead_chacha20poly1305_ABYTES };

/* Offsets in a call, in a result, and in a sealed batch. */
enum { AT_FUNCTION = 0, AT_ISSUED = 8, AT_SIZE = 15, AT_ARGUMENT = 16, AT_SEAL = 80 };
enum { AT_SERIAL = 0, AT_STARTED = 8, AT_RUN = 16, AT_EXIT = 22, AT_LENGTH = 23, AT_DATA = 25 };
enum { AT_SESSION = 0, AT_NUMBER = 8, AT_TAG = 16, AT_RESULTS = AT_TAG + TAG_SIZE };

_Static_assert(AT_ARGUMENT + FALCON_ARGUMENT_MAX == AT_SEAL, "the argument fills its room");
_Static_assert(AT_SEAL + SEAL_SIZE == WIRE_CALL_SIZE, "a call fills its room");
_Static_assert(FALCON_ARGUMENT_MAX == 64, "an argument takes one block of ChaCha20");
_Static_assert(WIRE_ROOM_SIZE + AT_RESULTS + CALL_BATCH_MAX == WIRE_RESULTS_MAX,
               "a batch and a request fill a datagram");

uint64_t call_function_id(struct span name)
{
    return placement_hash(name) | 1;
}

/* Returns the call's authentication code. Leaving out the padding halves the work for most
 * calls. */
static uint64_t seal_of(const struct call_keys *keys, uint64_t serial,
                        const struct wire_detail *detail, size_t argument_size)
{
    uint8_t bytes[16 + AT_SEAL];
    bytes_put(bytes, 8, serial);
    bytes_put(bytes + 8, 8, detail->tags);
    memcpy(bytes + 16, detail->call, AT_SEAL);
    uint64_t seal = 0;
    crypto_shorthash((uint8_t *)&seal, bytes, 16 + AT_ARGUMENT + argument_size, keys->seals);
    return seal;
}

/* Encrypts or decrypts, with the block of the job's keystream whose number is the serial. */
static void apply_cipher(const struct call_keys *keys, struct call_keystream *keystream,
                         uint64_t serial, struct span argument, char *out)
{
    static const uint8_t nonce[crypto_stream_chacha20_NONCEBYTES];
    static const uint8_t zeros[sizeof keystream->blocks];
    if (!argument.size)
        return;
    if (serial - keystream->first >= keystream->count) {
        bool is_next = serial - keystream->first == keystream->count;
        keystream->first = serial;
        keystream->count = is_next ? ARRAY_LENGTH(keystream->blocks) : 1;
        crypto_stream_chacha20_xor_ic((uint8_t *)keystream->blocks, zeros,
                                      keystream->count * sizeof *keystream->blocks, nonce, serial,
                                      keys->arguments);
    }
    const uint8_t *block = keystream->blocks[serial - keystream->first];
    for (size_t i = 0; i < argument.size; i++)
        out[i] = (char)(argument.data[i] ^ block[i]);
}

void call_seal(const struct call_keys *keys, struct call_keystream *keystream, uint64_t serial,
               const struct call *call, struct wire_detail *detail)
{
    char *at = detail->call;
    bytes_put(at + AT_FUNCTION, 8, call->function);
    bytes_put(at + AT_ISSUED, 8,
              (uint64_t)(call->issued_at / MICROSECOND) << 8 | call->argument.size);
    memset(at + AT_ARGUMENT, 0, FALCON_ARGUMENT_MAX);
    apply_cipher(keys, keystream, serial, call->argument, at + AT_ARGUMENT);
    uint64_t seal = seal_of(keys, serial, detail, call->argument.size);
    memcpy(at + AT_SEAL, &seal, sizeof seal);
}

bool call_is_present(const struct wire_detail *detail)
{
    return bytes_get(detail->call + AT_FUNCTION, 8) != 0;
}

bool call_peek(const struct wire_detail *detail, struct call *call)
{
    const char *at = detail->call;
    *call = (struct call){bytes_get(at + AT_FUNCTION, 8),
                          (int64_t)((bytes_get(at + AT_ISSUED, 8) >> 8) * MICROSECOND),
                          {at + AT_ARGUMENT, bytes_get(at + AT_SIZE, 1)}};
    return call->argument.size <= FALCON_ARGUMENT_MAX;
}

bool call_open(const struct call_keys *keys, struct call_keystream *keystream, uint64_t serial,
               const struct wire_detail *detail, struct call *call, char room[FALCON_ARGUMENT_MAX])
{
    uint64_t seal = 0;
    memcpy(&seal, detail->call + AT_SEAL, sizeof seal);
    if (!call_peek(detail, call) || seal != seal_of(keys, serial, detail, call->argument.size))
        return false;
    apply_cipher(keys, keystream, serial, call->argument, room);
    call->argument.data = room;
    return true;
}

struct call_batch_key call_batch_key(const struct call_keys *keys, uint64_t session)
{
    struct call_batch_key key = {.session = session};
    uint8_t subject[sizeof session];
    bytes_put(subject, sizeof subject, session);
    crypto_generichash(key.bytes, sizeof key.bytes, subject, sizeof subject, keys->results,
                       sizeof keys->results);
    return key;
}

bool call_batch_add(struct call_batch *batch, const struct call_result *result)
{
    if (batch->size + AT_DATA + result->data.size > sizeof batch->results)
        return false;
    char *at = batch->results + batch->size;
    bytes_put(at + AT_SERIAL, 8, result->serial);
    bytes_put(at + AT_STARTED, 8, (uint64_t)result->started_at);
    bytes_put(at + AT_RUN, 6, (uint64_t)result->run_ns);
    bytes_put(at + AT_EXIT, 1, result->exit);
    bytes_put(at + AT_LENGTH, 2, result->data.size);
    if (result->data.size)
        memcpy(at + AT_DATA, result->data.data, result->data.size);
    batch->size += AT_DATA + result->data.size;
    return true;
}

bool call_batch_next(struct span *results, struct call_result *result)
{
    const char *at = results->data;
    size_t size = results->size >= AT_DATA ? bytes_get(at + AT_LENGTH, 2) : 0;
    if (results->size < AT_DATA + size || size > CALL_RESULT_MAX)
        return false;
    *result =
        (struct call_result){.serial = bytes_get(at + AT_SERIAL, 8),
                             .exit = (uint8_t)at[AT_EXIT],
                             .started_at = (int64_t)(bytes_get(at + AT_STARTED, 8) & INT64_MAX / 2),
                             .run_ns = (int64_t)(bytes_get(at + AT_RUN, 8) >> 16),
                             .data = {at + AT_DATA, size}};
    *results = (struct span){at + AT_DATA + size, results->size - AT_DATA - size};
    return true;
}

void call_batch_seal(const struct call_batch_key *key, const struct call_batch *batch,
                     struct wire_packet *packet)
{
    uint8_t *at = (uint8_t *)packet->results;
    bytes_put(at + AT_SESSION, 8, key->session);
    bytes_put(at + AT_NUMBER, 8, batch->number);
    crypto_aead_chacha20poly1305_encrypt_detached(at + AT_RESULTS, at + AT_TAG, NULL,
                                                  (const uint8_t *)batch->results, batch->size,
                                                  NULL, 0, NULL, at + AT_NUMBER, key->bytes);
    packet->full = true;
    packet->results_size = AT_RESULTS + batch->size;
}

uint64_t call_batch_session(const struct wire_packet *packet)
{
    return packet->results_size >= AT_RESULTS ? bytes_get(packet->results + AT_SESSION, 8) : 0;
}

bool call_batch_open(const struct call_batch_key *key, const struct wire_packet *packet,
                     struct call_batch *batch)
{
    const uint8_t *at = (const uint8_t *)packet->results;
    if (packet->results_size < AT_RESULTS)
        return false;
    batch->number = bytes_get(at + AT_NUMBER, 8);
    batch->size = packet->results_size - AT_RESULTS;
    return crypto_aead_chacha20poly1305_decrypt_detached((uint8_t *)batch->results, NULL,
                                                         at + AT_RESULTS, batch->size, at + AT_TAG,
                                                         NULL, 0, at + AT_NUMBER, key->bytes) == 0;
}
