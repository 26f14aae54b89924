/* The watchdog, a second process that kills the tasks when the executor cannot, because it has died
 * or is stopped past their lease. It learns of tasks through shared memory, which costs no system
 * call. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "falcon/exec/scratch.h"

/* The executor's record of one command, worker or function.
 *
 * Whoever starts a task fills this in, and only then checks the lease against the clock. So at
 * whatever point the executor is stopped, the task either does not start or is seen by the
 * watchdog. */
struct watchdog_slot {
    _Atomic int64_t lease_end; /* 0 while it is free */
    _Atomic pid_t group;       /* a command's process group, once the child has set it; or 0 */
    ino_t pipes[2];
    int launch_stage; /* these two are set by the child; see launch.h */
    int launch_failure;
    bool is_function; /* it can be ended only by killing the executor */
    atomic_bool was_killed;
    struct scratch scratch;
    int kill_pipe[2]; /* see watchdog_bind_group(); 0 until it is made */
    size_t next_free;
};

/* Call once, before any thread is made. At most `capacity` slots are taken at a time.
 * `spare_descriptors` is how many more files may be opened than the executor needs. */
bool watchdog_start(size_t capacity, size_t spare_descriptors, struct error *error);

/* Returns a descriptor that is readable once the watchdog has died. */
int watchdog_fd(void);

/* Returns once the watchdog has gone, and with it any command that still had a slot. */
void watchdog_stop(void);

struct watchdog_slot *watchdog_take(int64_t lease_end, bool is_function);
void watchdog_release(struct watchdog_slot *slot);

/* Has the kernel kill a process group if the executor and the watchdog die together, or no group if
 * `group` is 0. It does nothing if descriptors are short. */
void watchdog_bind_group(struct watchdog_slot *slot, pid_t group);

/* Has the watchdog call delegation_undo() once the executor has stopped or died. */
void watchdog_undo_at_end(const char *delegation);

/* Removes the scratch folders that free slots have kept for their next command. */
void watchdog_drop_spare_scratch(void);

/* Returns whether the watchdog has had SIGTERM, SIGINT or SIGHUP. Nobody signals it on purpose, so
 * such a signal went to all processes of an allocation or a host. */
bool watchdog_was_signalled(void);
