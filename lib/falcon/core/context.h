/* A context is data that many tasks of a worker share, such as a pickled function. It is sent once
 * to each executor, and once to each worker.
 *
 * A job numbers its contexts from 1, and the number picks one of a few registers. A sender knows
 * what it has last put into each register of a receiver, so nothing need ever be withdrawn. */
#pragma once

#include "base/buf.h"

enum { CONTEXT_REGISTERS = 16 };

/* Only one thread may retain and release it. Any thread may read it meanwhile. */
struct context {
    uint64_t number;
    size_t references;
    size_t size;
    char data[];
};

/* Returns a copy of `data` with one reference. */
struct context *context_create(uint64_t number, struct span data);

/* These accept NULL. */
struct context *context_retain(struct context *context);
void context_release(struct context *context);

static inline size_t context_register(uint64_t number)
{
    return number % CONTEXT_REGISTERS;
}

/* The number of the context in each register of a receiver. Start from {0}. */
struct context_cache {
    uint64_t numbers[CONTEXT_REGISTERS];
};

static inline bool context_is_cached(const struct context_cache *cache,
                                     const struct context *context)
{
    return cache->numbers[context_register(context->number)] == context->number;
}

/* Returns whether the receiver lacks the context, and notes that it is now being sent. */
bool context_must_send(struct context_cache *cache, const struct context *context);
