/* A thread pool that runs functions beside an event loop. It grows to the number of functions that
 * run at once. The built-in `sleep` uses a timer instead of a thread. */
#pragma once

#include "base/buf.h"
#include "falcon/falcon.h"
#include "net/loop.h"

/* One run of a function. Its owner embeds it, and leaves it alone from pool_start() until
 * `ended`. */
struct invocation {
    const struct falcon_function *function;
    void (*ended)(struct invocation *invocation); /* is called from the loop */
    struct falcon_call call;
    volatile int cancelled;
    uint8_t exit;
    bool lacked_thread; /* no thread could be made, so it has not run */
    int64_t started_at;
    int64_t ended_at;
    STAILQ_ENTRY(invocation) link;
    char argument[FALCON_ARGUMENT_MAX + 1];
    char result[FALCON_RESULT_MAX];
};

/* `argument` has at most FALCON_ARGUMENT_MAX bytes. */
void invocation_prepare(struct invocation *invocation, const struct falcon_function *function,
                        struct span argument);

/* Runs the function in this thread. It does not set `started_at` or `ended_at`. */
void invocation_run(struct invocation *invocation);

struct pool;

struct pool *pool_create(struct loop *loop, struct error *error);

/* If a function has not returned, its thread and the pool's memory last until the program ends. */
void pool_destroy(struct pool *pool);

void pool_start(struct pool *pool, struct invocation *invocation);

/* Asks the function to end soon. */
void pool_cancel(struct pool *pool, struct invocation *invocation);
