/* Shares a host's cores fairly between the detached jobs that run there without a switch.
 *
 * A job holds a file lock for each core on which it runs a task. No more jobs are active than there
 * are cores, and the others queue. An active job may use every free core. If another active job has
 * less than an equal share, it gives up its own excess as its tasks end.
 *
 * The locks expire, so a suspended job loses them. When it wakes it takes what is free. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct cores_options {
    const char *path; /* the file that holds the locks, or NULL for a job that does not share */
    unsigned total;
    unsigned wanted; /* from 1 to `total` */
};

struct cores;

/* Waits in the queue until the job has its first core. Returns NULL with `*cancelled` set once
 * `cancel_path` exists, and with an error after `timeout_ns`, unless that is 0. */
struct cores *cores_join(const struct cores_options *options, const char *cancel_path,
                         int64_t timeout_ns, bool *cancelled, struct error *error);

/* Gives up all cores. Call it once the job's tasks are gone. `cores` may be NULL. */
void cores_leave(struct cores *cores);

struct cores_demand {
    size_t running;
    size_t unfinished; /* SIZE_MAX while the input may have more */
};

/* Takes and gives up cores to suit the job, and returns how many tasks may run now. It lowers
 * `*deadline` to when it should be called again. */
size_t cores_adjust(struct cores *cores, struct cores_demand demand, int64_t *deadline);
