/* What an executor's commands and functions share, and what each of them offers its session. */
#pragma once

#include "falcon/core/executor_sessions.h"
#include "falcon/exec/functions.h"
#include "falcon/exec/pool.h"
#include "falcon/exec/timeouts.h"
#include "falcon/exec/watchdog.h"

struct runner {
    struct loop *loop;
    struct executor_sessions *sessions;
    struct pool *pool;
    struct functions functions;
    struct timeouts timeouts;
    const char *node;
    struct buf node_environment; /* words */
    bool has_one_slot;

    size_t commands;      /* that have yet to end */
    int64_t signalled_at; /* when the executor was first told to stop, or 0 */
    bool must_restart;    /* a function has outlived its lease */

    int64_t date_offset; /* over the clock, as of `dated_at` */
    int64_t dated_at;
};

/* The start of a running task's record, to which its execution's `handle` points. */
struct running {
    struct watchdog_slot *slot; /* NULL for a function that can do no harm */
    void (*cancel)(struct running *running);
    void (*resume)(struct running *running); /* may be NULL */
};
