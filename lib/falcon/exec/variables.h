/* Puts together the environment of a command or a worker. */
#pragma once

#include "falcon/exec/runner.h"

struct variables_plan {
    const struct message *job;
    uint16_t slot;
    struct scratch *scratch;
    struct span own;                   /* words: the task's own variables */
    const struct allotment *allotment; /* or NULL */
    bool is_job_sized;
};

/* Appends the words to `out`. Later variables override earlier ones: the node's, the job's,
 * Falcon's, the task's own, and those that name the GPUs it was given. If the user has set one of
 * the last, it appends a line for the task's stderr to `warning`. */
void variables_make(const struct runner *runner, const struct variables_plan *plan, struct buf *out,
                    struct buf *warning);
