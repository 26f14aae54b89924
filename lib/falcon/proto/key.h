/* The key, whose holders may run commands on each other's executors, and what derives from it. */
#pragma once

#include "base/buf.h"
#include "falcon/proto/call.h"
#include "net/channel.h"

enum { KEY_SIZE = 32 };

struct key {
    uint8_t bytes[KEY_SIZE];
};

enum key_absence { KEY_MUST_EXIST, KEY_MAKE_IF_MISSING };

/* Reads the key in the state directory `state_dir`. Refuses one that others can read or write. */
bool key_load(const char *state_dir, enum key_absence absence, struct key *key,
              struct error *error);

/* What the switch wants in every packet. It reveals nothing of the key. */
uint64_t key_token(const struct key *key);

/* Reads a token, written as 16 hexadecimal digits. "-" is stdin. */
bool key_read_token(const char *path, uint64_t *token, struct error *error);

/* The terms of the streams of one job. */
struct channel_terms key_terms(const struct key *key, uint64_t job);

/* The keys of one job's function calls. */
struct call_keys key_for_calls(const struct key *key, uint64_t job);

/* A number that nobody can guess. */
uint64_t key_random(void);
