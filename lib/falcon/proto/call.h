/* Encodes function calls and their results for the datagrams that pass through the switch. Both are
 * encrypted and authenticated ("sealed") with keys that belong to one job. See
 * falcon-protocol(7). */
#pragma once

#include "falcon/falcon.h"
#include "falcon/proto/wire.h"

/* An executor tells the submitter of a call that has run this long. */
#define CALL_HOLD_AFTER (100 * MILLISECOND)

/* The room for results in one datagram, after a session's id, a number and a tag. */
enum { CALL_BATCH_MAX = WIRE_RESULTS_MAX - WIRE_ROOM_SIZE - 32, CALL_KEY_SIZE = 32 };

/* A longer result goes over the connection. */
enum { CALL_RESULT_MAX = 1024 };

struct call_keys {
    uint8_t seals[16];
    uint8_t arguments[CALL_KEY_SIZE];
    uint8_t results[16];
};

/* Caches the ChaCha20 keystream for the arguments of consecutive serials, since several blocks cost
 * much less when they are made together. Start from {0}. */
struct call_keystream {
    uint64_t first;
    size_t count;
    uint8_t blocks[8][FALCON_ARGUMENT_MAX];
};

struct call {
    uint64_t function;    /* call_function_id() or call_worker_id() */
    int64_t issued_at;    /* by the submitter's clock, to the microsecond */
    struct span argument; /* at most FALCON_ARGUMENT_MAX bytes */
};

/* Returns the hash that stands for a function's name, which is odd. */
uint64_t call_function_id(struct span name);

/* An even id stands for the job's worker, and holds the number of the task's context, or 0. */
static inline uint64_t call_worker_id(uint64_t context)
{
    return 2 * (context + 1);
}

static inline bool call_is_for_worker(const struct call *call)
{
    return call->function % 2 == 0;
}

static inline uint64_t call_context(const struct call *call)
{
    return call->function / 2 - 1;
}

/* Writes the call into a detail that has its tags already. The serial picks the keystream, so a
 * job must seal only one call under it. */
void call_seal(const struct call_keys *keys, struct call_keystream *keystream, uint64_t serial,
               const struct call *call, struct wire_detail *detail);

/* Returns whether the detail seems to hold a call, without authenticating it. */
bool call_is_present(const struct wire_detail *detail);

/* Decrypts the argument into `room`. Returns false unless the job's submitter sealed the call. */
bool call_open(const struct call_keys *keys, struct call_keystream *keystream, uint64_t serial,
               const struct wire_detail *detail, struct call *call, char room[FALCON_ARGUMENT_MAX]);

/* Reads a call without the key, for a packet capture. The argument stays encrypted in `detail`. */
bool call_peek(const struct wire_detail *detail, struct call *call);

struct call_result {
    uint64_t serial;
    uint8_t exit;
    int64_t started_at; /* by the executor's calendar */
    int64_t run_ns;
    struct span data; /* in a batch, at most CALL_RESULT_MAX bytes */
};

/* Results of one session that travel together. */
struct call_batch {
    uint64_t number; /* from 1 in each session, and the cipher's nonce */
    size_t size;
    char results[CALL_BATCH_MAX];
};

/* The key that encrypts the batches of one session. */
struct call_batch_key {
    uint64_t session;
    uint8_t bytes[CALL_KEY_SIZE];
};

struct call_batch_key call_batch_key(const struct call_keys *keys, uint64_t session);

/* Returns false if the batch is full. An empty batch has room for any result. */
bool call_batch_add(struct call_batch *batch, const struct call_result *result);

/* Takes the next result off a batch's `results`. */
bool call_batch_next(struct span *results, struct call_result *result);

/* Writes the batch as the results of a full completion. */
void call_batch_seal(const struct call_batch_key *key, const struct call_batch *batch,
                     struct wire_packet *packet);

/* Returns the session that a packet's results claim to come from, or 0. */
uint64_t call_batch_session(const struct wire_packet *packet);

/* Decrypts a packet's results. Returns false unless that session's executor sealed them. */
bool call_batch_open(const struct call_batch_key *key, const struct wire_packet *packet,
                     struct call_batch *batch);
