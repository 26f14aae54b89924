/* Runs a job in a fork of OpenSM. The job sees OpenSM's memory as it was at the fork, and OpenSM is
 * unharmed if the job crashes, hangs or runs out of memory. So all of the engine's work that
 * allocates memory is done in such jobs. Their messages go to OpenSM's log. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

struct child_job {
    const char *name; /* of the process, up to 15 bytes */

    /* Appends to `result`, which only child_run() returns. */
    bool (*run)(const void *context, struct buf *result, struct error *error);
    const void *context;
};

struct child {
    const char *name;
    pid_t pid;
    int messages;
    bool has_ended;
};

/* The child ends when the calling thread does. */
bool child_start(struct child *child, struct child_job job, struct error *error);

/* Logs the child's messages until it ends, or kills it at `deadline`. Returns whether the job
 * succeeded. Its `pid` stays valid until child_finish(). */
bool child_listen(struct child *child, int64_t deadline, struct error *error);

/* Reaps the child. If a signal has ended it, `error` says which. */
void child_finish(struct child *child, struct error *error);

/* Runs a job for at most `limit_ns`, and maps its result. Free that with child_free_result(). */
bool child_run(struct child_job job, int64_t limit_ns, struct span *result, struct error *error);
void child_free_result(struct span *result);

/* For a job: these log a message, a warning, and an error that the job goes on after. */
void child_tell(const char *format, ...) __attribute__((format(printf, 1, 2)));
error_warner child_warn;
void child_complain(const struct error *error, const char *consequence);
