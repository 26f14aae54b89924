/* A second process that ends the tasks when the executor cannot: because it has died, or is stopped
 * past their lease. It learns of them through shared memory, so a task costs it nothing. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "falcon/exec/scratch.h"

/* The executor's record of what runs in one slot.
 *
 * Whoever starts a task fills this in, and only then checks the lease against the clock. So the
 * task either does not start, or is seen by the watchdog, wherever the executor is stopped. */
struct watchdog_slot {
    _Atomic int64_t lease_end; /* 0 while it is free */
    _Atomic pid_t group;       /* of a command, which its own process sets; 0 before that */
    ino_t pipes[2];
    bool is_function; /* which can be ended only by killing the executor */
    atomic_bool was_killed;
    struct scratch scratch;
    size_t next_free;
};

/* Call once, before any thread is made. At most `capacity` slots are taken at a time. */
bool watchdog_start(size_t capacity, struct error *error);

/* Readable if the watchdog has died. */
int watchdog_fd(void);

/* Returns once the watchdog has gone, and with it any command that still had a slot. */
void watchdog_stop(void);

struct watchdog_slot *watchdog_take(int64_t lease_end, bool is_function);
void watchdog_release(struct watchdog_slot *slot);

/* From 1. */
size_t watchdog_slot_number(const struct watchdog_slot *slot);

/* Removes the scratch folders that free slots have kept for their next command. */
void watchdog_drop_spare_scratch(void);

/* Whether the watchdog has had SIGTERM, SIGINT or SIGHUP. Nobody aims at it, so the signal went to
 * all processes of an allocation or a host. */
bool watchdog_was_signalled(void);
