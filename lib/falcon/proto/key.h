/* The shared secret key, and what is derived from it: each job's encryption keys, and the token, a
 * 64-bit number that the switch requires in every datagram. Whoever holds the key may run commands
 * on every executor that holds it too. */
#pragma once

#include "base/buf.h"
#include "falcon/proto/call.h"
#include "net/channel.h"

enum { KEY_SIZE = 32 };

struct key {
    uint8_t bytes[KEY_SIZE];
};

enum key_absence { KEY_MUST_EXIST, KEY_MAKE_IF_MISSING };

/* Reads the key in `state_dir`. Refuses one that other users can read or write. */
bool key_load(const char *state_dir, enum key_absence absence, struct key *key,
              struct error *error);

/* Returns the token that the switch requires in every packet. It reveals nothing of the key. */
uint64_t key_token(const struct key *key);

/* Reads a token, written as 16 hexadecimal digits. "-" is stdin. */
bool key_read_token(const char *path, uint64_t *token, struct error *error);

/* These derive one job's keys: for its TCP connections, and for its function calls. */
struct channel_terms key_terms(const struct key *key, uint64_t job);

struct call_keys key_for_calls(const struct key *key, uint64_t job);

/* Returns a hash of `text` that reveals nothing of it to anyone without the key. */
uint64_t key_hash(const struct key *key, struct span text);

/* Returns a number that nobody can guess. */
uint64_t key_random(void);
