/* Shares a host's cores fairly between the detached jobs that run there without a switch.
 *
 * A job holds a file lock for each core on which it runs a task. No more jobs are active than there
 * are cores, and the others queue. An active job may use every free core. If another active job has
 * less than an equal share, it gives up its own excess as its tasks end.
 *
 * A task that needs more cores than an equal share is wide. Its job holds no idle cores for it
 * until it has its turn. Then the other jobs start nothing, and it collects their cores as their
 * tasks end. Turns go in order of request, and a job's next turn is put off for as long as its last
 * task has held more than its share.
 *
 * The locks expire, so a suspended job loses them. When it wakes it takes what is free. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define CORES_REASON "other detached jobs have this host's cores"

struct cores_options {
    const char *path; /* the file that holds the locks, or NULL for a job that does not share */
    unsigned total;
    unsigned wanted;                /* the tasks that may run at once, from 1 to `total` */
    void (*on_wait)(void *context); /* is called if cores_join() has to wait; may be NULL */
    void *context;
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
    size_t running_cpus;
    size_t next_cpus; /* of the task that waits for cores and starts next, or 0 */
};

/* Takes and gives up cores to suit the job, and returns how many its tasks may use now. It lowers
 * `*deadline` to when it should be called again. */
size_t cores_adjust(struct cores *cores, struct cores_demand demand, int64_t *deadline);

/* Returns whether the next task waits for cores that other jobs have. */
bool cores_hold_back(const struct cores *cores);
