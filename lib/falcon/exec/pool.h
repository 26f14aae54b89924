/* Runs functions beside an event loop: each on a thread, of which as many are made as ever run at
 * once, or on a timer if it only sleeps. */
#pragma once

#include "base/buf.h"
#include "falcon/falcon.h"
#include "net/loop.h"

/* Embedded in its owner. The pool has it from pool_start() until it calls `ended`. */
struct invocation {
    const struct falcon_function *function;
    void (*ended)(struct invocation *invocation); /* is called from the loop */
    struct falcon_call call;
    volatile int cancelled;
    uint8_t exit;
    bool lacked_thread; /* and so has not run */
    int64_t started_at;
    int64_t ended_at;
    STAILQ_ENTRY(invocation) link;
    char argument[FALCON_ARGUMENT_MAX + 1];
    char result[FALCON_RESULT_MAX];
};

/* `argument` has at most FALCON_ARGUMENT_MAX bytes. */
void invocation_prepare(struct invocation *invocation, const struct falcon_function *function,
                        struct span argument);

/* Runs it in this thread, and leaves its times alone. */
void invocation_run(struct invocation *invocation);

struct pool;

struct pool *pool_create(struct loop *loop, struct error *error);

/* A function that has not returned keeps its thread, and the pool's memory, to the program's end.
 */
void pool_destroy(struct pool *pool);

void pool_start(struct pool *pool, struct invocation *invocation);

/* Asks it to end soon. */
void pool_cancel(struct pool *pool, struct invocation *invocation);
