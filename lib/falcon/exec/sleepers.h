/* The timers of the built-in `sleep`, which holds a slot and no thread. There may be thousands, so
 * they are kept in a heap, and share one of the loop's. */
#pragma once

#include "base/heap.h"
#include "net/loop.h"

/* Embedded in its owner. */
struct sleeper {
    loop_callback *woken;
    void *context;
    bool is_cancelled;
};

/* Set `loop`, and start the rest from {0}. */
struct sleepers {
    struct loop *loop;
    struct heap heap; /* by the time to wake */
    struct loop_timer wake_timer;
    struct loop_timer cancel_timer;
};

void sleepers_add(struct sleepers *sleepers, struct sleeper *sleeper, int64_t wake_at);

/* Wakes it before the loop next sleeps. */
void sleepers_cancel(struct sleepers *sleepers, struct sleeper *sleeper);

/* Wakes those that are cancelled, and forgets the rest. */
void sleepers_free(struct sleepers *sleepers);
