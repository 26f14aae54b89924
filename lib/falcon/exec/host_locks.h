/* Keeps the executors of one host from giving out the same GPU, and spreads them over its cpus.
 * Each is held by a lock on one byte of a file, which ends with the executor and its watchdog.
 *
 * An executor that runs within a task divides what that task has, and so must not wait for the
 * task's own locks. Locks therefore have levels, and a task is told the next level. */
#pragma once

#include "falcon/client/inventory.h"
#include "falcon/exec/binding.h"

struct host_locks;

/* GPUs are locked only `with_gpus`. If that is not possible, it warns once, and grants them all. */
struct host_locks *host_locks_create(const struct inventory *inventory, bool with_gpus,
                                     error_warner *warn);
void host_locks_destroy(struct host_locks *locks);

struct binding_locks host_locks_for_binding(struct host_locks *locks);

/* Tells the other executors, for a few seconds, that a task waits for this one's GPUs. */
void host_locks_ask_for_gpus(const struct host_locks *locks);

/* Returns whether another executor has asked for a GPU of this binding. */
bool host_locks_is_asked_for(const struct host_locks *locks, const struct binding *binding);

/* Adds the variables that tell a process with this binding its levels. */
void host_locks_add_levels(const struct host_locks *locks, const struct binding *binding,
                           struct buf *words);
