/* Amounts of resources: what a task needs, and what an executor has or has free. See
 * falcon-resources(7). */
#pragma once

#include "base/buf.h"
#include "base/options.h"

enum {
    AMOUNTS_GPUS_MAX = 64,
    AMOUNTS_NAMES_MAX = 8,
    AMOUNTS_NAME_MAX = 31,
    AMOUNTS_NAMED_MAX = 10000000,
    AMOUNTS_TIME_MAX_S = 30 * 24 * 3600,
};

#define AMOUNTS_MEMORY_MAX (UINT64_C(100) << 40)

/* An amount of something that an operator has named, such as licences. */
struct amounts_named {
    uint32_t id; /* 24 bits of the name's hash */
    uint32_t amount;
    char name[AMOUNTS_NAME_MAX + 1]; /* empty if only the id has been sent */
};

/* Start from {0}. A task that asks for 0 cpus takes one, and is not bound to it. */
struct amounts {
    uint64_t memory_bytes;
    int64_t time_ns; /* a task's time request; an executor's time left, or NEVER */
    uint16_t cpus;
    uint16_t gpus;
    uint8_t named_count;
    struct amounts_named named[AMOUNTS_NAMES_MAX]; /* in order of id, and none is 0 in needs */
};

/* These parse an option into a `struct amounts`. The last takes NAME=N. */
options_setter amounts_set_cpus;
options_setter amounts_set_memory;
options_setter amounts_set_gpus;
options_setter amounts_set_time;
options_setter amounts_add_named;

/* Sets a named amount. 0 removes it. */
bool amounts_set_named(struct amounts *amounts, struct span name, uint64_t amount,
                       struct error *error);

uint32_t amounts_of_name(const struct amounts *amounts, uint32_t id);

bool amounts_are_empty(const struct amounts *needs);

/* Names are compared by their ids. */
bool amounts_are_equal(const struct amounts *a, const struct amounts *b);

static inline uint16_t amounts_cpus_taken(const struct amounts *needs)
{
    return needs && needs->cpus ? needs->cpus : 1;
}

/* Returns whether `room` has all that a task needs. `needs` may be NULL, which is one cpu. */
bool amounts_fit(const struct amounts *needs, const struct amounts *room);

/* Takes a task's needs from `room`, as far as they are there, and puts them back. Neither changes
 * the time. */
void amounts_subtract(struct amounts *room, const struct amounts *needs);
void amounts_add(struct amounts *room, const struct amounts *needs);

/* Appends the amounts that are not 0, as in "4 cpus, 2 GiB of memory and 1 GPU". */
void amounts_describe(const struct amounts *amounts, struct buf *out);

/* Appends a size to three digits, as in "1.5 GiB". */
void amounts_describe_memory(uint64_t bytes, struct buf *out);

/* Appends all of it, with the names, as falcon-protocol(7) lays it out. */
void amounts_encode(const struct amounts *amounts, struct buf *out);

/* Reads that from the front of `rest`. Returns false if it is malformed. */
bool amounts_decode(struct span *rest, struct amounts *amounts);
