/* Prints the output of a detached job's running tasks from the runner's copies, and remembers how
 * much of each has been printed, so that the task's record in the journal adds only the rest. */
#pragma once

#include "base/idmap.h"
#include "falcon/submit/detached/replay.h"
#include "falcon/submit/status_file.h"

/* Set `replay`, and start the rest from {0}. */
struct partial_output {
    struct replay *replay;
    struct idmap by_seq;
    LIST_HEAD(partial_output_tasks, partial_output_task) tasks;
};

void partial_output_free(struct partial_output *partial);

/* Prints the whole lines that the task has added to its output. */
bool partial_output_advance(struct partial_output *partial, const struct status_file_run *run,
                            struct error *error);

/* Works like replay_task(), without what has been printed of the task's last attempt. */
bool partial_output_finish(struct partial_output *partial, struct task_record *task,
                           struct error *error);
